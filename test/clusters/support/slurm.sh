# One Slurm node, with no accounting, behind a login node.
. "$SUPPORT/sshd.sh"
mungekey -ck munge.key
munged -f --key-file="$PWD/munge.key" --seed-file="$PWD/seed" --log-file="$PWD/munge.log"
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
KillWait=10
MinJobAge=2
GresTypes=gpu
NodeName=n1 NodeAddr=127.0.0.1 CPUs=64 RealMemory=65536 Gres=gpu:h100:2
PartitionName=debug Nodes=n1 Default=YES MaxTime=60
PartitionName=gpu Nodes=n1
END
touch gpu0 gpu1
echo "Name=gpu Type=h100 File=$PWD/gpu[0-1]" >gres.conf
export SLURM_CONF=$PWD/slurm.conf
slurmctld -D &
slurmd -D -N n1 &
until sinfo -h -p debug -o %T | grep -qx idle; do sleep 0.2; done
