# Starts a throwaway PostgreSQL on loopback, and stops it when the calling script ends.

start_postgres() {
    if ! compgen -G "/usr/lib/postgresql/*/bin/initdb" >/dev/null; then
        local sudo=()
        [ "$(id -u)" = 0 ] || sudo=(sudo)
        "${sudo[@]}" apt-get update -qq
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql >/dev/null
    fi
    postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    postgres_dir=$(mktemp -d /tmp/leadline-postgres.XXXXXX)
    [ "$(id -u)" != 0 ] || chown postgres "$postgres_dir"
    trap 'as_postgres pg_ctl stop -s -m immediate -D data; rm -rf "$postgres_dir"' EXIT

    local port
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    as_postgres initdb -D data -U leadline -A trust -E UTF8 --no-locale --no-sync >/dev/null
    as_postgres pg_ctl start -s -w -D data -l log \
        -o "-c listen_addresses=127.0.0.1 -p $port -k $postgres_dir -c fsync=off"
    export LEADLINE_TEST_POSTGRES_URL="postgresql://leadline@127.0.0.1:$port/postgres"
}

# PostgreSQL refuses to run as root.
as_postgres() {
    local user=()
    [ "$(id -u)" != 0 ] || user=(runuser -u postgres --)
    (cd "$postgres_dir" && "${user[@]}" "$postgres_bin/$1" "${@:2}")
}
