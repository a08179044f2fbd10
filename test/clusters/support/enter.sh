#!/usr/bin/env bash
# Runs a command as process 1 of new network, mount and process namespaces, with the programs from the cache $1.
# Slurm listens on every interface and etcd asks for no password, so nothing here may share the machine's network.
set -euo pipefail
export ORX_CLUSTER_CACHE=$1
shift

mount -t overlay overlay -o "lowerdir=$ORX_CLUSTER_CACHE/debian/usr:/usr" /usr
for folder in /run /var/lib /var/log; do mount -t tmpfs none "$folder"; done
export PATH=$PATH:/usr/sbin
ip link set lo up
ip addr add 192.0.2.1/32 dev lo

# The hosts get accounts of their own, so that no test reads the real root's home or password.
mkdir -p /run/sshd /run/munge /run/home
printf '%s\n' root:x:0:0::/run/home:/bin/bash sshd:x:900:65534::/run/sshd:/bin/false nobody:x:65534:65534::/:/bin/false >/run/passwd
echo "root:$(openssl passwd -6 314159):19000::::::" >/run/shadow
printf '%s\n' "127.0.0.1 localhost head $(uname -n)" >/run/hosts
for file in passwd shadow hosts; do mount --bind "/run/$file" "/etc/$file"; done

# This shell stays, to reap orphans.
"$@"
exit $?
