# A one-node cluster on the port $1, whose only image is localhost/busybox:1, also under the name $2. It writes the file kubeconfig.
export PATH=$ORX_CLUSTER_CACHE/kubernetes/bin:$PATH KUBECONFIG=$PWD/kubeconfig
token=$(openssl rand -hex 16)
openssl genrsa -out accounts.key 2048
echo "$token,admin,1,system:masters" >tokens
etcd --data-dir etcd --unsafe-no-fsync &
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --secure-port="$1" --advertise-address=192.0.2.1 \
  --cert-dir=certs --token-auth-file=tokens --authorization-mode=RBAC --service-account-key-file=accounts.key \
  --service-account-signing-key-file=accounts.key --service-account-issuer=test --kubelet-preferred-address-types=Hostname &
cat >kubeconfig <<END
clusters: [{name: lab, cluster: {server: 'https://127.0.0.1:$1', certificate-authority: $PWD/certs/apiserver.crt}}]
users: [{name: lab, user: {token: '$token'}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
current-context: lab
END
until kubectl get --raw /readyz; do sleep 0.5; done
kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 --root-ca-file=certs/apiserver.crt \
  --flex-volume-plugin-dir="$PWD/flex" --controllers=job,garbagecollector,serviceaccount,root-ca-cert-publisher,nodelifecycle &
kube-scheduler --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 &

# These mounts keep kubelet from changing the machine's kernel settings. Those under net/ are this namespace's own.
mount --bind -o ro /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net && mount -o remount,bind,rw /proc/sys/net
for setting in vm/overcommit_memory kernel/panic kernel/panic_on_oops; do
  echo 0 >"${setting#*/}"
  mount --bind "${setting#*/}" "/proc/sys/$setting"
done
mount --make-rshared /

mkdir -p image/{bin,tmp} cni
cp "$ORX_CLUSTER_CACHE/debian/bin/busybox" image/bin
for tool in $(image/bin/busybox --list | grep -vx busybox); do ln -s busybox "image/bin/$tool"; done
tar -C image -cf layer.tar .
printf '{"architecture":"%s","os":"linux","config":{"Env":["PATH=/bin"],"Cmd":["sleep","inf"]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
  "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')" "$(sha256sum layer.tar | cut -c-64)" >config.json
echo '[{"Config":"config.json","RepoTags":["localhost/busybox:1","'"$2"'"],"Layers":["layer.tar"]}]' >manifest.json
printf '{"cniVersion":"0.3.1","name":"pods","type":"ptp","ipam":{"type":"host-local","subnet":"198.51.100.0/24","dataDir":"%s"}}' "$PWD/ips" >cni/pods.conf
cat >containerd.toml <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "$PWD/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/busybox:1"
restrict_oom_score_adj = true
cni.bin_dir = "/usr/lib/cni"
cni.conf_dir = "$PWD/cni"
END
containerd -c containerd.toml &
until tar -c manifest.json config.json layer.tar | ctr -n k8s.io images import -; do sleep 0.5; done
kubelet --kubeconfig=kubeconfig --hostname-override=localhost --node-ip=192.0.2.1 --address=127.0.0.1 --fail-swap-on=false \
  --cgroups-per-qos=false --enforce-node-allocatable= --make-iptables-util-chains=false --oom-score-adj=0 \
  --eviction-hard= --volume-plugin-dir="$PWD/flex" &
until kubectl wait --for=condition=Ready node/localhost && kubectl get serviceaccount default; do sleep 0.5; done
