#!/usr/bin/env bash
# install.sh FOLDER PART...: unpacks `debian` (sshd, Slurm, containerd) and `conda` (Ray, Kubernetes) into the folder.
# Nothing is installed on the system and no service starts: the tests
# lay Debian's files over /usr in a mount namespace of their own.
set -euo pipefail
cache=$1
mkdir -p "$cache"

debian() {
  local root=$cache/debian downloads=$cache/downloads
  mkdir -p "$root"/usr/{bin,sbin,lib} "$downloads"/{lists,archives}/partial
  for folder in bin sbin lib; do ln -sfn "usr/$folder" "$root/$folder"; done
  local apt=(apt-get -qq -o "Dir::State::lists=$downloads/lists" -o "Dir::Cache=$downloads" -o Debug::NoLocking=1 -o APT::Sandbox::User=root)
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --reinstall --no-install-recommends \
    openssh-server openssh-client slurmctld slurmd slurm-client munge containerd runc busybox-static iproute2 containernetworking-plugins
  for package in "$downloads"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
  done
  # An installation would make these through update-alternatives.
  for daemon in "$root"/usr/sbin/*-wlm; do ln -sf "${daemon##*/}" "${daemon%-wlm}"; done
  rm -rf "$downloads"
}

# One after the other, because micromamba locks its package cache.
conda() {
  command -v micromamba >/dev/null || { echo 'Ray and Kubernetes come from conda-forge: put micromamba on PATH.' >&2; return 1; }
  local create=(micromamba create -qy --root-prefix "$cache/mamba" --override-channels -c conda-forge)
  "${create[@]}" -p "$cache/kubernetes" 'kubernetes-server=1.34' 'kubernetes-client=1.34' etcd
  "${create[@]}" -p "$cache/ray" 'ray-default=2.52' python=3.12
}

once() {
  local mark=$cache/$1.$(declare -f "$1" | cksum | cut -d' ' -f1).done
  [ -e "$mark" ] && return
  echo "Fetching the test clusters' $1 packages into $cache" >&2
  "$1"
  touch "$mark"
}

fetches=()
for part in "${@:2}"; do
  once "$part" &
  fetches+=($!)
done
for fetch in "${fetches[@]}"; do wait "$fetch"; done
