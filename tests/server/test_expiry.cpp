#include <doctest/doctest.h>

#include "server/members/dates.hpp"
#include "server/members/member_list.hpp"

namespace warpgauge::server {
namespace {

std::string time_in(const std::string& text) {
  const std::optional<UnixTime> time = read_date(text).month_first;
  return time ? time_text(*time) : "no date";
}

/// On 1 June 2027, of a member with this expiry in a list that has another.
std::string expiry_of(const std::string& expiry, const std::string& other) {
  const MemberList list = parse_member_list(
      "email,expiry\na@example.org," + expiry + "\nb@example.org," + other + "\nc@example.org,\n",
      read_date("2027-06-01 00:00").day_first.value());
  const auto member = list.members.find(Address::parse("a@example.org").value());
  return member == list.members.end() ? "expired" : time_text(member->second.value(), "%F");
}

TEST_CASE("a time is the same however a spreadsheet spells it") {
  for (const char* text : {"2027-01-31T18:00:00.000Z", "2027-01-31 19:00:00+01:00",
                           "2027-01-31 13:00 -0500", "2027-01-31 18:00:00 UTC", "1/31/27 6:00 PM",
                           "31.01.2027 18:00", "Jan 31, 2027 6:00:00 pm", "46418.75"}) {
    CAPTURE(text);
    CHECK(time_in(text) == "2027-01-31T18:00:00Z");
  }
}

TEST_CASE("a day without a time lasts to its end") {
  for (const char* text : {"2027-01-31", "31-Jan-27", "31 January 2027", "46418"}) {
    CAPTURE(text);
    CHECK(time_in(text) == "2027-02-01T00:00:00Z");
  }
}

TEST_CASE("what is not wholly a date is none") {
  for (const char* text :
       {"2027-02-30", "2027-01-31 soon", "2027-01-31 18:00 PST", "2027", "####"}) {
    CAPTURE(text);
    CHECK(time_in(text) == "no date");
  }
}

TEST_CASE("the other dates of a column tell whether the day comes first") {
  CHECK(expiry_of("01/12/2027 00:00", "31/01/2028") == "2027-12-01");
  CHECK(expiry_of("01/12/2027 00:00", "01/31/2028") == "expired");
}

TEST_CASE("a date that may or may not have passed is not guessed") {
  CHECK_THROWS_WITH(
      expiry_of("01/12/2027", "02/02/2028"),
      "row 2: the expiry \"01/12/2027\" is ambiguous: it has passed or not, as the day "
      "or the month comes first; save the dates as 2027-01-31");
  CHECK(expiry_of("07/12/2027 00:00", "") == "2027-12-07");
}

}  // namespace
}  // namespace warpgauge::server
