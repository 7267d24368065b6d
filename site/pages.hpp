// Each of these writes one kind of page, with the data files that only it loads.
#pragma once

#include <vector>

#include "site/book_table.hpp"
#include "site/render.hpp"

namespace warpgauge::site {

void write_home_page(const Site& site);
void write_compare_page(const Site& site);
void write_suite_page(const Site& site, const Suite& suite);
void write_processor_pages(const Site& site, const Processor& processor);
void write_contributor_list(const Site& site);
void write_contributor_pages(const Site& site, const Contributor& contributor);
void write_book_tables(const Site& site, const std::vector<BookTable>& tables);
void write_downloads(const Site& site);
void write_glossary_page(const Site& site);

}  // namespace warpgauge::site
