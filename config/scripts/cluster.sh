# shellcheck shell=bash
# ./run cluster: config/cluster on loopback. CAROM_BIN names the programs' folder.
set -euo pipefail

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$ROOT/config/scripts/setup.sh"

# In the order of their ports.
NODES=(edge1 edge2 server1 server2 hub redis)
port=8650 folder=$BUILD/cluster workers=1 prepare_only=

usage() {
    cat <<END
Usage: ./run cluster [FLAG]... [-- SERVER_FLAG...]

Runs two edges, two servers, a hub and Redis on loopback, until Ctrl-C.

  --port PORT    The first of ${#NODES[@]} ports in a row (default $port)
  --dir FOLDER   For each node's settings and log (default build/cluster)
  --workers N    Processes on each edge (default $workers)
  --prepare      Only write the folder; FOLDER/NODE/start then runs one node
END
}

while (($#)); do
    case $1 in
    --port | --dir | --workers) [[ ${2-} ]] || misuse "$1 takes a value" ;;&
    --port) port=$2 && shift ;;
    --dir) folder=$(readlink -m "$2") && shift ;;
    --workers) workers=$2 && shift ;;
    --prepare) prepare_only=1 ;;
    --help) usage && exit ;;
    --) shift && break ;;
    *) misuse "cluster has no flag ${1@Q}" ;;
    esac
    shift
done
if [[ ! $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port + ${#NODES[@]} > 65536)); then
    misuse "--port must be from 1 to $((65536 - ${#NODES[@]})), got ${port@Q}"
fi
[[ $workers =~ ^[1-9][0-9]?$ ]] || misuse "--workers must be from 1 to 99, got ${workers@Q}"
server_flags=("$@")
declare -A ports
for i in "${!NODES[@]}"; do ports[${NODES[i]}]=$((port + i)); done

is_listening() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

make_secret() {
    [[ -s $folder/$1 ]] || od -An -N16 -tx1 /dev/urandom | tr -d ' ' >"$folder/$1"
}

# localize NODE FILE: that file of config/cluster, with loopback in place of its example addresses.
localize() {
    sed -e "s/10.0.0.11:8642/127.0.0.1:${ports[server1]}/" \
        -e "s/10.0.0.12:8642/127.0.0.1:${ports[server2]}/" \
        -e "s/10.0.0.2:6379/127.0.0.1:${ports[redis]}/" \
        -e "s/10.0.0.2:8081/127.0.0.1:${ports[hub]}/" \
        -e "s/listen 8080/listen 127.0.0.1:${ports[$1]}/" \
        -e "s/^bind .*/bind 127.0.0.1/; s/^port .*/port ${ports[redis]}/" \
        -e "s|/usr/share/carom/web|../web|; s|/var/lib/nginx/carom|cache|" \
        -e "s/REDIS_PASSWORD/$(<"$folder/redis-password")/" \
        -e "s/PUBLISH_TOKEN/$(<"$folder/publish-token")/" \
        "$ROOT/config/cluster/$2" >"$folder/$1/$2"
}

# write_start NODE COMMAND...
write_start() {
    printf '#!/usr/bin/env bash\ncd %q && exec %s\n' "$folder/$1" "$(printf '%q ' "${@:2}")" \
        >"$folder/$1/start"
    chmod +x "$folder/$1/start"
}

# prepare_nginx NODE FILE WORKERS
prepare_nginx() {
    local nginx nchan files shield=()
    nginx=$(command -v nginx)
    nchan=${nginx%/*}/ngx_nchan_module.so
    [[ -e $nchan ]] || nchan=/usr/lib/nginx/modules/${nchan##*/}
    files=$(ulimit -Hn)
    ((files <= 32768)) || files=32768
    localize "$1" backends.conf
    localize "$1" "$2"
    # Root's workers would become nobody, who cannot enter the folder.
    cat >"$folder/$1/nginx.conf" <<END
load_module "$nchan";
$( ((EUID != 0)) || echo 'user root;')
daemon off;
pid nginx.pid;
error_log stderr warn;
worker_processes $3;
worker_rlimit_nofile $files;
events { worker_connections $files; }
http {
$(for kind in client_body proxy fastcgi scgi uwsgi; do echo "    ${kind}_temp_path $kind;"; done)
    access_log off;
    include backends.conf;
    include $2;
}
END
    # Run by root, Nchan would take that folder from the system's own nginx.
    if ((EUID == 0)) && [[ ! -O $NCHAN_FOLDER ]]; then
        # shellcheck disable=SC2016 # The inner shell expands them.
        shield=(unshare --mount sh -c 'mount -t tmpfs tmpfs "$0" && exec "$@"' "$NCHAN_FOLDER")
    fi
    write_start "$1" "${shield[@]}" "$nginx" -p "$folder/$1" -c nginx.conf -e stderr
}

prepare_server() {
    write_start "$1" "$(readlink -m "${CAROM_BIN:-$BUILD/bin}")/caromd" --port "${ports[$1]}" \
        --token-file "$folder/token" --public-url "http://127.0.0.1:${ports[edge1]}/" \
        --publish "http://127.0.0.1:${ports[hub]}/publish" \
        --publish-token-file "$folder/publish-token" "${server_flags[@]}"
}

prepare() {
    local name
    umask 077
    for name in "${NODES[@]}"; do mkdir -p "$folder/$name"; done
    for name in token publish-token redis-password; do make_secret "$name"; done
    ln -sfn "$(readlink -m "${CAROM_BIN:-$BUILD/bin}/../web")" "$folder/web"
    for name in edge1 edge2; do prepare_nginx "$name" edge.conf "$workers"; done
    for name in server1 server2; do prepare_server "$name"; done
    prepare_nginx hub hub.conf 1
    localize redis redis.conf
    write_start redis "$(command -v redis-server)" ./redis.conf
}

declare -A pids

stop_all() {
    local name
    trap '' INT TERM HUP
    for name in "${NODES[@]}"; do
        [[ ${pids[$name]-} ]] || continue
        kill "${pids[$name]}" 2>/dev/null || true
        wait "${pids[$name]}" || true
    done
}

check_alive() {
    kill -0 "${pids[$1]}" 2>/dev/null && return
    tail -n 5 "$folder/$1/log" >&2
    die "$1 has ended; its log is $folder/$1/log"
}

# A session of its own keeps Ctrl-C from a node, so that they stop in order.
start_node() {
    setsid setpriv --pdeathsig TERM "$folder/$1/start" &>"$folder/$1/log" &
    pids[$1]=$!
    until is_listening "${ports[$1]}"; do
        check_alive "$1"
        sleep 0.02
    done
}

PATH=$TOOLS:$PATH:/usr/sbin
for program in nginx redis-server; do have "$program" || die "$program was not found"; done
if [[ $prepare_only ]]; then
    prepare
    exit
fi
for node in "${NODES[@]}"; do
    ! is_listening "${ports[$node]}" || die "port ${ports[$node]} is in use; choose others with --port"
done
prepare
trap stop_all EXIT
trap 'exit 0' INT TERM HUP
for node in redis hub server1 server2 edge1 edge2; do start_node "$node"; done
for node in edge1 edge2; do echo "listening on http://127.0.0.1:${ports[$node]}/"; done
say "the control token is in $folder/token; Ctrl-C stops the cluster"
if [[ -t 2 ]]; then say "to control: http://127.0.0.1:$port/#token=$(<"$folder/token")"; fi
while wait -n || true; do
    for node in "${NODES[@]}"; do check_alive "$node"; done
done
