#include "submit/transfer.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <cstdlib>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge::submit {
namespace {

constexpr std::size_t kLargestReplyBytes = 1'000'000;
constexpr long kConnectLimitSeconds = 15;

std::optional<std::string> part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return std::nullopt;
  return std::unique_ptr<char, void (*)(void*)>{text, curl_free}.get();
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "[::1]" || lowercase(host) == "localhost";
}

std::size_t receive(char* bytes, std::size_t, std::size_t count, void* target) {
  std::string& received = *static_cast<std::string*>(target);
  received.append(bytes, count);
  return received.size() <= kLargestReplyBytes ? count : 0;
}

/// The file of trusted certificates, or null. libcurl knows only where the system that built it
/// keeps them, and the portable package runs on others.
const char* authorities_file() {
  const char* const named = std::getenv("SSL_CERT_FILE");
  if (named != nullptr && *named != '\0') return named;
  for (const char* const file : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Red Hat, Fedora
           "/etc/pki/tls/certs/ca-bundle.crt",                   // Their older name for it
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",
       }) {
    if (::access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return started == CURLE_OK ? curl_easy_init() : nullptr;
}

}  // namespace

std::optional<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url{curl_url(), curl_url_cleanup};
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::optional<std::string> host = part_of(url.get(), CURLUPART_HOST);
  if (!host || text.find_first_of("?#") != std::string::npos) return std::nullopt;
  return Url{.text = text,
             .scheme = part_of(url.get(), CURLUPART_SCHEME).value_or(""),
             .loopback = is_loopback(*host),
             .has_credentials = part_of(url.get(), CURLUPART_USER).has_value()};
}

Transfer::Transfer(const Url& url, std::chrono::seconds limit)
    : handle_(new_handle(), curl_easy_cleanup) {
  set(CURLOPT_URL, url.text.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectLimitSeconds);
  set(CURLOPT_TIMEOUT, static_cast<long>(limit.count()));
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, &received_);
  // A request to loopback may be unencrypted, so it must not leave the machine through a proxy.
  if (url.loopback) set(CURLOPT_NOPROXY, "*");
  if (const char* const authorities = authorities_file()) {
    set(CURLOPT_CAINFO, authorities);
    set(CURLOPT_PROXY_CAINFO, authorities);
  }
}

void Transfer::set_list(CURLoption option, const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  lists_.emplace_back(list, curl_slist_free_all);
  set(option, list);
}

CURLcode Transfer::perform() {
  return curl_easy_perform(handle_.get());
}

long Transfer::response_code() const {
  long code = 0;
  require(curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code));
  return code;
}

void Transfer::require(CURLcode outcome) {
  if (outcome != CURLE_OK)
    throw Error{std::string{"libcurl failed: "} + curl_easy_strerror(outcome)};
}

}  // namespace warpgauge::submit
