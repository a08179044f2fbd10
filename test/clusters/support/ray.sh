# A Ray head whose dashboard is on the port $1 and wants the token $2.
export PATH=$ORX_CLUSTER_CACHE/ray/bin:$PATH RAY_USAGE_STATS_ENABLED=0 RAY_AUTH_MODE=token RAY_AUTH_TOKEN=$2
# The first keeps Ray to loopback; the others give a busy machine time.
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 RAY_DASHBOARD_STARTUP_TIMEOUT_S=280 RAY_agent_register_timeout_ms=280000
export RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT=280
# Its exporter reads the environment while a new worker writes it, which can crash the worker (ray-project/ray#61281).
export RAY_enable_open_telemetry=0
ray start --head --block --node-ip-address=127.0.0.1 --dashboard-host=127.0.0.1 --dashboard-port="$1" --num-cpus=4 --num-gpus=1 \
  --object-store-memory=100000000 --disable-usage-stats --temp-dir=/run/ray &
until (true <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do sleep 0.5; done
until ray job submit --address "http://127.0.0.1:$1" -- true; do sleep 1; done
