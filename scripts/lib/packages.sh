# shellcheck shell=bash
# Installs what scripts/packages lists. Sourced from the root of the checkout.

# Prints the packages of the given groups that are not installed.
missing_packages() {
  local group package command
  while read -r group package command; do
    [[ " $* " == *" $group "* ]] || continue
    # Ubuntu has Chromium only as a snap; the browser tests skip without it.
    [[ $package == chromium ]] && grep -qx 'ID=ubuntu' /etc/os-release && continue
    if [[ -n $command ]]; then
      command -v "$command" >/dev/null || echo "$package"
    elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      echo "$package"
    fi
  done <scripts/packages
}

# Succeeds if this is Debian or Ubuntu, and a package of the given groups is not installed.
lacks_packages() {
  command -v apt-get >/dev/null && [[ -n $(missing_packages "$@") ]]
}

# Prints the missing packages of the given groups, but for those of the group `server` that apt
# does not offer: Ubuntu 22.04 has no libsqlitecpp-dev, and everything else works without it.
installable_packages() {
  local package optional
  optional=$(missing_packages server)
  for package in $(missing_packages "$@"); do
    grep -qxF "$package" <<<"$optional" && ! apt-cache show "$package" &>/dev/null && continue
    echo "$package"
  done
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu: install the equivalents of scripts/packages yourself." >&2
    return
  fi
  lacks_packages "$@" || return 0
  local missing as_root=() may_install=true
  if ((EUID != 0)); then
    as_root=(sudo)
    # Without anything to install, there is no reason to ask for a password.
    sudo -n true 2>/dev/null ||
      { [[ -t 0 && -n $(installable_packages "$@") ]] && sudo -v 2>/dev/null; } || may_install=false
  fi
  # One stale third-party source fails the update; whether that matters shows at the install.
  if $may_install; then "${as_root[@]}" apt-get update -qq >&2 || true; fi
  mapfile -t missing < <(installable_packages "$@")
  ((${#missing[@]})) || return 0
  if ! $may_install; then
    echo "Packages are missing, and installing them needs root. Run this, then try again:" >&2
    echo "  sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
