#include "fleet/slurm_client.hpp"

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpgauge::fleet {
namespace {

using namespace std::chrono_literals;

/// The lines that a command of Slurm prints.
Names ask(const Names& command) {
  std::optional<Child> child;
  try {
    child.emplace(command);
  } catch (const Error& error) {
    throw Error{std::string{error.what()} +
                ". Run this on a machine from which Slurm jobs are submitted"};
  }
  child->close_input();
  const std::optional<ExitStatus> status = child->wait(2min);
  if (!status) throw Error{command.front() + " did not answer for two minutes"};
  if (status->code != 0)
    throw Error{command.front() +
                " failed: " + std::string{trimmed(child->errors + child->output)}};
  Names lines = split(child->output, '\n');
  std::erase(lines, "");
  return lines;
}

/// The last field takes the rest of the line, as it may be anyone's text.
Names fields_of(std::string_view line, std::size_t count) {
  Names fields;
  while (fields.size() < count) {
    const std::size_t end = fields.size() + 1 < count ? line.find('|') : std::string_view::npos;
    fields.emplace_back(trimmed(line.substr(0, end)));
    line.remove_prefix(end == std::string_view::npos ? line.size() : end + 1);
  }
  return fields;
}

bool mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

}  // namespace

bool SlurmNode::is_down() const {
  return state.starts_with("down");
}

bool SlurmNode::takes_jobs() const {
  // A star marks a node that does not respond.
  constexpr std::array kUnusable{"*", "drain", "fail", "future", "inval", "unknown"};
  return !is_down() && std::ranges::none_of(
                           kUnusable, [this](const char* word) { return mentions(state, word); });
}

std::int64_t gpus_in_gres(std::string_view gres) {
  std::int64_t gpus = 0;
  for (const std::string& item : split(gres, ',')) {
    const Names parts = split(item.substr(0, item.find('(')), ':');
    if (!parts.empty() && parts.front() == "gpu") gpus += parse_integer(parts.back()).value_or(1);
  }
  return gpus;
}

SlurmNodes list_nodes() {
  SlurmNodes nodes;
  for (const std::string& line :
       ask({"sinfo", "--noheader", "--all", "--Node", "--format=%N|%P|%T|%G|%E"})) {
    Names fields = fields_of(line, 5);
    SlurmNode& node = nodes[fields[0]];
    if (fields[1].ends_with('*')) {
      fields[1].pop_back();
      node.partitions.emplace_back();
    }
    node.partitions.push_back(fields[1]);
    node.state = lowercase(fields[2]);
    node.gpus = gpus_in_gres(fields[3]);
    node.reason = fields[4] == "none" ? "" : fields[4];
  }
  return nodes;
}

Names expand_nodes(const std::string& list) {
  return list.empty() ? Names{} : ask({"scontrol", "show", "hostnames", list});
}

Names nodes_of_reservation(const std::string& reservation) {
  constexpr std::string_view kKey = "Nodes=";
  for (const std::string& word :
       split(joined(ask({"scontrol", "show", "reservation", reservation}), " "), ' ')) {
    if (word.starts_with(kKey)) return expand_nodes(word.substr(kKey.size()));
  }
  throw Error{"Slurm has no reservation '" + reservation + "'"};
}

std::string submit_job(const Names& sbatch_arguments) {
  Names command{"sbatch", "--parsable"};
  command.insert(command.end(), sbatch_arguments.begin(), sbatch_arguments.end());
  // A site's plugins may print lines of their own. The cluster's name may follow the id.
  const Names lines = ask(command);
  std::string id = lines.empty() ? "" : lines.back().substr(0, lines.back().find(';'));
  if (!parse_integer(id)) throw Error{"sbatch gave no job id, but: " + joined(lines, " ")};
  return id;
}

SlurmJob look_up_job(const std::string& id) {
  try {
    const Names lines =
        ask({"squeue", "--noheader", "--states=all", "--jobs=" + id, "--format=%T|%N|%B|%r"});
    const Names fields = fields_of(lines.empty() ? "" : lines.front(), 4);
    return {fields[0], fields[1], fields[2], fields[3]};
  } catch (const Error& error) {
    if (mentions(error.what(), "Invalid job id")) return {};
    throw;
  }
}

void cancel_job(const std::string& id) {
  ask({"scancel", "--quiet", id});  // Quiet about a job that has just ended by itself.
}

}  // namespace warpgauge::fleet
