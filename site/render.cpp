#include "site/render.hpp"

#include <algorithm>
#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "site/assets.hpp"
#include "support/build_info.hpp"
#include "support/text.hpp"

namespace warpgauge::site {
namespace {

namespace mustache = kainjow::mustache;

/// The template with each `{{>name}}` replaced by that template, and `{{>content}}` by `content`.
/// The library would parse a partial anew wherever it is used, even in each row of a table.
std::string template_text(const std::string& name, const std::string& content) {
  constexpr std::string_view kOpen = "{{>", kClose = "}}";
  std::string text{trimmed(assets().at("templates/" + name + ".html"))};
  for (std::size_t at = text.find(kOpen); at != std::string::npos; at = text.find(kOpen, at)) {
    const std::size_t begin = at + kOpen.size(), end = text.find(kClose, begin);
    const std::string partial = text.substr(begin, end - begin);
    text.replace(at, end + kClose.size() - at,
                 template_text(partial == "content" ? content : partial, content));
  }
  return text;
}

/// Most texts are numbers and plain words, which need no escaping.
std::string escaped(const std::string& text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '&' && letter != '<' && letter != '>' &&
           letter != '"' && letter != '\'';
  };
  return std::ranges::all_of(text, is_plain) ? text : mustache::html_escape(printable(text));
}

/// Parsed once in each thread, as a parsed template is not safe to share.
mustache::mustache& layout_around(const std::string& content) {
  thread_local std::map<std::string, mustache::mustache> layouts;
  auto found = layouts.find(content);
  if (found == layouts.end()) {
    found = layouts.try_emplace(content, template_text("layout", content) + '\n').first;
    found->second.set_custom_escape(escaped);
  }
  return found->second;
}

mustache::data data_of(const Value& value);

mustache::data data_of(const View& view) {
  mustache::data object;
  for (const auto& [name, value] : view) object[std::string{name}] = data_of(value);
  return object;
}

mustache::data data_of(const List& list) {
  mustache::data data{mustache::data::type::list};
  // The library's own ways into a list all copy.
  auto& elements = const_cast<mustache::list&>(data.list_value());
  elements.reserve(list.size());
  for (const Value& value : list) elements.push_back(data_of(value));
  return data;
}

mustache::data data_of(const Value& value) {
  const auto convert = [](const auto& content) -> mustache::data {
    if constexpr (requires { *content; }) {
      return data_of(*content);
    } else {
      return content;
    }
  };
  return std::visit(convert, value.content);
}

/// The way from a page up to `benchmarks/`.
std::string root_of(const std::string& path) {
  std::string root;
  for (const char letter : path) root += letter == '/' ? "../" : "";
  return root;
}

View link_view(const Page& page, const std::string& folder, const std::string& label) {
  const bool is_here = folder.empty() ? page.path == "index.html" : page.path.starts_with(folder);
  return {{"href", folder + "index.html"}, {"label", label}, {"here", is_here}};
}

View navigation_view(const Page& page, const Catalog& catalog) {
  List suites;
  for (const Suite& suite : catalog.suites) {
    if (is_current(suite)) suites.emplace_back(link_view(page, suite.id + "/", suite.title));
  }
  return {
      {"suite_links", suites},
      {"links",
       List{link_view(page, "", "Hardware"), link_view(page, "compare/", "Compare"),
            link_view(page, "by/", "Contributors"), link_view(page, "tables/", "Tables"),
            link_view(page, "downloads/", "Downloads"), link_view(page, "glossary/", "Glossary")}}};
}

View embedded_view() {
  return {{"style", std::string{assets().at("styles/site.css")}},
          {"chart_script", std::string{chart_script()}},
          {"site_script", site_script()}};
}

std::string page_name(std::size_t number) {
  return number == 1 ? "index.html" : "page-" + std::to_string(number) + ".html";
}

Value pager_view(std::size_t current, std::size_t pages) {
  if (pages == 1) return false;
  List links;
  for (std::size_t number = 1; number <= pages; ++number) {
    links.emplace_back(View{{"href", page_name(number)},
                            {"label", std::to_string(number)},
                            {"here", number == current}});
  }
  return View{{"links", links}};
}

}  // namespace

Value::Value(List list) : content(std::make_shared<const List>(std::move(list))) {}

Value::Value(View view) : content(std::make_shared<const View>(std::move(view))) {}

Value if_any(const std::optional<std::string>& text) {
  return text && !text->empty() ? Value{*text} : Value{false};
}

std::string render(Page page, const Site* site) {
  View& view = page.view;
  view["page_title"] = page.title;
  view["page_description"] = page.description;
  view["root"] = root_of(page.path);
  view["version"] = this_build().version;
  view["chart_data"] = if_any(page.chart_data);
  view["navigation"] = site ? Value{navigation_view(page, site->catalog)} : Value{false};
  view["project_url"] = site ? if_any(site->addresses.project) : Value{false};
  view["embedded"] = site ? Value{false} : Value{embedded_view()};

  mustache::mustache& layout = layout_around(page.content);
  std::string html;
  layout.render(data_of(view), [&html](const std::string& piece) { html += piece; });
  if (!layout.is_valid()) throw std::logic_error{page.content + ": " + layout.error_message()};
  return html;
}

void Site::write(Page page) const {
  const std::string path = page.path;
  staging.write(path, render(std::move(page), this));
}

void Site::write_paged(const Page& first, std::size_t count, std::size_t per_page,
                       const std::function<void(View&, std::size_t, std::size_t)>& fill) const {
  const std::size_t pages = std::max<std::size_t>(1, (count + per_page - 1) / per_page);
  for (std::size_t number = 1; number <= pages; ++number) {
    Page page = first;
    page.path = first.path.substr(0, first.path.rfind('/') + 1) + page_name(number);
    page.view["pager"] = pager_view(number, pages);
    fill(page.view, (number - 1) * per_page, std::min(count, number * per_page));
    write(std::move(page));
  }
}

}  // namespace warpgauge::site
