// Fills the templates. Every value is escaped unless the template asks for it with three braces.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "site/catalog.hpp"
#include "site/site.hpp"
#include "site/staging_folder.hpp"

namespace warpgauge::site {

struct Value;
/// A template looks for a missing name in the enclosing views, so set every name that it uses.
using View = std::map<std::string_view, Value>;
using List = std::vector<Value>;

/// What a template is given. Mustache's own type copies all that it holds at each level of nesting;
/// this one shares it.
struct Value {
  Value(bool flag = false) : content(flag) {}
  Value(std::string text) : content(std::move(text)) {}
  Value(const char* text) : content(std::string{text}) {}
  Value(List list);
  Value(View view);

  std::variant<bool, std::string, std::shared_ptr<const List>, std::shared_ptr<const View>> content;
};

/// To a template an empty text is true. This is false instead.
Value if_any(const std::optional<std::string>& text);

struct Page {
  std::string path;
  std::string content;  ///< The name of its template.
  std::string title;
  std::string description;
  View view;
  std::optional<std::string> chart_data;
};

/// What is being built.
struct Site {
  const Record& record;
  const Catalog& catalog;
  const Addresses& addresses;
  const StagingFolder& staging;

  void write(Page page) const;

  /// As many pages as `count` items need, in the folder of `first` and with a `pager` in the view.
  /// `fill` adds the items from `begin` up to `end`.
  void write_paged(
      const Page& first, std::size_t count, std::size_t per_page,
      const std::function<void(View&, std::size_t begin, std::size_t end)>& fill) const;
};

/// The page in the site's frame. Without a site it stands alone, with its styles and scripts.
std::string render(Page page, const Site* site);

}  // namespace warpgauge::site
