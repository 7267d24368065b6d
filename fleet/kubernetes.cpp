#include "fleet/kubernetes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge::fleet {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789";
/// Pulling the image and checking a node. A pod that is stuck for longer is stopped.
constexpr std::int64_t kPodLimitS = 900;
/// How long the pass waits for nodes that are busy or down.
constexpr std::int64_t kWaitLimitS = 3600;

constexpr const char* kCheckManifest =
    R"(# Checks {nodes} nodes, and saves their runs in the folder {name} of the claim {claim}.
# For the report, repeat the command that printed this, with: --name {name} --report
apiVersion: batch/v1
kind: Job
metadata:
  name: "{name}"
  labels: &labels
    app.kubernetes.io/name: warpgauge
    app.kubernetes.io/instance: "{name}"
spec:
  completionMode: Indexed
  completions: {nodes}
  parallelism: {nodes}
  # A node that fails is neither tried again, nor does it stop the others.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: {job_limit_s}
  template:
    metadata:
      labels: *labels
    spec:
      restartPolicy: Never
      activeDeadlineSeconds: {pod_limit_s}
      automountServiceAccountToken: false
      nodeSelector: {selector}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: *labels
      tolerations:
        - {{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}}
      containers:
        - name: check
          image: {image}
          args: {arguments}
          env:
            - name: WARPGAUGE_NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            limits:
              nvidia.com/gpu: {gpus}
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {{name: runs, mountPath: /runs}}
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: "{claim}"
)";

constexpr const char* kReportManifest =
    R"(# To read the report: kubectl logs --follow job/{name}-report
apiVersion: batch/v1
kind: Job
metadata:
  name: "{name}-report"
  labels:
    app.kubernetes.io/name: warpgauge
spec:
  # The job fails if anything needs a look, and trying again would not change that.
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      tolerations:
        - {{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}}
      containers:
        - name: report
          image: {image}
          args: {arguments}
          securityContext:
            allowPrivilegeEscalation: false
          volumeMounts:
            - {{name: runs, mountPath: /runs, readOnly: true}}
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: "{claim}"
)";

void require_name(std::string_view flag, const std::string& name, std::string_view signs,
                  std::size_t longest) {
  const auto is_letter = [](char sign) { return kLetters.find(sign) != std::string_view::npos; };
  if (!name.empty() && name.size() <= longest && is_letter(name.front()) &&
      is_letter(name.back()) &&
      name.find_first_not_of(std::string{kLetters}.append(signs)) == std::string::npos) {
    return;
  }
  throw UsageError{
      fmt::format("{} takes a Kubernetes name: at most {} lower-case letters and digits, with any "
                  "of '{}' between them; not '{}'",
                  flag, longest, signs, name)};
}

bool is_one_word(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char sign) { return sign > ' ' && sign <= '~'; });
}

void require_valid(const KubernetesPass& pass) {
  // A pod's host name has at most 63 signs: the job's name, and its index or "-report".
  require_name("--name", pass.name, "-", 52);
  require_name("--claim", pass.claim, "-.", 253);
  if (!is_one_word(pass.image))
    throw UsageError{"--image takes the name of a container image; not '" + pass.image + "'"};
  if (pass.nodes < 1 || pass.nodes > 100'000)
    throw UsageError{"--nodes takes a number from 1 to 100000"};
  if (pass.gpus < 1) throw UsageError{"--gpus takes the number of GPUs in each node, from 1 up"};
}

/// JSON is YAML too, and keeps any text a text.
std::string as_yaml(const nlohmann::json& value) {
  return value.dump();
}

std::string selector_of(const KubernetesPass& pass) {
  nlohmann::json labels = nlohmann::json::object();
  for (const std::string& selector : pass.selectors) {
    const std::vector<std::string> parts = split(selector, '=');
    if (!is_one_word(selector) || parts.size() != 2 || parts.front().empty())
      throw UsageError{"--selector takes a label of nodes as LABEL=VALUE; not '" + selector + "'"};
    labels[parts.front()] = parts.back();
  }
  return as_yaml(labels);
}

}  // namespace

std::string check_manifest(const KubernetesPass& pass) {
  require_valid(pass);
  // Kubernetes itself puts the variable's value in place of $(...).
  std::vector<std::string> arguments{"check", "--out", "/runs/" + pass.name + "/$(WARPGAUGE_NODE)"};
  if (pass.burn_s > 0)
    arguments.insert(arguments.end(), {"--burn", fmt::format("{}s", pass.burn_s)});
  return fmt::format(
      kCheckManifest, fmt::arg("name", pass.name), fmt::arg("claim", pass.claim),
      fmt::arg("nodes", pass.nodes), fmt::arg("gpus", pass.gpus),
      fmt::arg("image", as_yaml(pass.image)), fmt::arg("selector", selector_of(pass)),
      fmt::arg("arguments", as_yaml(arguments)), fmt::arg("pod_limit_s", kPodLimitS + pass.burn_s),
      fmt::arg("job_limit_s", kWaitLimitS + pass.burn_s));
}

std::string report_manifest(const KubernetesPass& pass) {
  require_valid(pass);
  const std::vector<std::string> arguments{"fleet",
                                           "report",
                                           "/runs/" + pass.name,
                                           "--nodes",
                                           std::to_string(pass.nodes),
                                           "--gpus",
                                           std::to_string(pass.gpus)};
  return fmt::format(kReportManifest, fmt::arg("name", pass.name), fmt::arg("claim", pass.claim),
                     fmt::arg("image", as_yaml(pass.image)),
                     fmt::arg("arguments", as_yaml(arguments)));
}

}  // namespace warpgauge::fleet
