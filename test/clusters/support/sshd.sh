# sshd on the port $1, and on $2 one that wants a code as well as the key.
for key in host id; do ssh-keygen -qt ed25519 -N '' -f $key; done
cat >sshd_config <<END
ListenAddress 127.0.0.1:$1
ListenAddress 127.0.0.1:$2
HostKey $PWD/host
PidFile none
LogLevel VERBOSE
AuthorizedKeysFile $PWD/id.pub
StrictModes no
PermitRootLogin yes
SetEnv HOME=$PWD SCRATCH=$PWD/scratch SLURM_CONF=$PWD/slurm.conf
AuthenticationMethods publickey
Match LocalPort $2
  AuthenticationMethods publickey,password
END
echo 'echo "Welcome to login-04. 1 node is down until 2031."' >.bashrc
/usr/sbin/sshd -D -E "$PWD/sshd.log" -f "$PWD/sshd_config" &
until grep -qs "port $1" sshd.log && grep -qs "port $2" sshd.log; do sleep 0.1; done
