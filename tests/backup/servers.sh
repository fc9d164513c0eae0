# shellcheck shell=bash
# What scripts need to run pgcalf's servers beside PostgreSQL 16's programs. Source it from the project's root.
# PGCALF names a program to use in place of a new build.

PATH=$(tests/bench/peer bin pg16):$PATH
export PGHOST=127.0.0.1 PGUSER=postgres PGDATABASE=postgres
work=$(mktemp -d)
declare -A pids ports

stop() {
  kill "${pids[$1]}" 2>/dev/null || true
  wait "${pids[$1]}" || true
  unset "pids[$1]"
}

clean_up() {
  local status=$? name
  for name in "${!pids[@]}"; do stop "$name"; done
  ((status == 0)) || tail -n 20 "$work"/*.log >&2
  rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

pgcalf=${PGCALF:-$work/pgcalf}
[[ -x $pgcalf ]] || go build -o "$pgcalf" ./cmd/pgcalf

fail() { echo "FAIL: $*" >&2; exit 1; }

# await COMMAND... repeats it until it succeeds.
await() {
  for _ in {1..600}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.1
  done
  fail "still not: $*"
}

# start NAME [OPTION]... serves $work/NAME on a free port.
start() {
  local name=$1
  : >"$work/$name.log"
  "$pgcalf" serve -D "$work/$name" -p 0 -c listen_addresses=127.0.0.1 "${@:2}" >>"$work/$name.log" 2>&1 &
  pids[$name]=$!
  await grep -q '^postgres://' "$work/$name.log"
  ports[$name]=$(sed -n 's|^postgres://.*:\([0-9]*\)/.*|\1|p' "$work/$name.log")
}

sql() { psql -X -qAt -v ON_ERROR_STOP=1 -p "${ports[$1]}" -c "$2"; }
holds() { [[ $(sql "$1" "SELECT $2") == t ]]; }

balanced='(SELECT sum(abalance) FROM pgbench_accounts) = ALL (ARRAY[(SELECT sum(tbalance) FROM pgbench_tellers),
  (SELECT sum(bbalance) FROM pgbench_branches), (SELECT sum(delta) FROM pgbench_history)])'
