#!/bin/sh
# Starts this pod's sentinel, with the argument "sentinel", or else the given Redis command.
# Either follows the primary that the other sentinels know, or that this pod's last knew.
set -eu
self=$(cat /proc/sys/kernel/hostname)
conf=/data/sentinel.conf

primary=
for peer in redis-0 redis-1 redis-2; do
  if [ -z "$primary" ] && [ "$peer" != "$self" ]; then
    primary=$(timeout 2 redis-cli -h "$peer" -p 26379 sentinel get-master-addr-by-name tailrace |
      grep '^redis-' || true)
  fi
done
if [ -z "$primary" ] && [ -f $conf ]; then
  primary=$(sed -n 's/^sentinel monitor tailrace \([^ ]*\) .*/\1/p' $conf)
fi
primary=${primary:-redis-0}

if [ "$1" != sentinel ]; then
  # A primary that is cut off from both replicas takes no writes, which the failover would lose.
  set -- "$@" --masterauth "$REDISCLI_AUTH" --replica-announce-ip "$self" \
    --min-replicas-to-write 1 --min-replicas-max-lag 3 --repl-diskless-sync-delay 0
  [ "$primary" = "$self" ] || set -- "$@" --replicaof "$primary" 6379
  exec "$@"
fi

# A sentinel keeps its identity and what it has learnt in this file.
[ -f $conf ] || cat >$conf <<EOF
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel announce-ip $self
sentinel monitor tailrace $primary 6379 2
sentinel down-after-milliseconds tailrace 2000
sentinel failover-timeout tailrace 6000
EOF
sed -i -E '/^(requirepass|user default|sentinel auth-pass) /d' $conf
printf 'requirepass %s\nsentinel auth-pass tailrace %s\n' "$REDISCLI_AUTH" "$REDISCLI_AUTH" >>$conf
exec redis-server $conf --sentinel
