-- A member is "ROLE ADDRESS". Returns each live one with its load, if they are wanted, and the
-- revocations that are newer than the last that it has seen.
function operations.heartbeat(member, load, lifetime_ms, seen, wants_list)
  even_when_full()
  local now = now_ms()
  for _, dead in ipairs(redis.call('ZRANGEBYSCORE', key('members'), '-inf', now)) do
    operations.leave(dead)
  end
  redis.call('ZADD', key('members'), now + tonumber(lifetime_ms), member)
  redis.call('HSET', key('loads'), member, load)
  local loads = wants_list == '1' and redis.call('HGETALL', key('loads')) or {}
  return { loads, operations.revocations(seen) }
end

function operations.leave(member)
  redis.call('ZREM', key('members'), member)
  return redis.call('HDEL', key('loads'), member)
end

-- Each is its number, what is revoked, and until when. One that has been lifted has the time 0.
function operations.revocations(seen)
  local found = {}
  local flat = redis.call('ZRANGEBYSCORE', key('revoked'), '(' .. seen, '+inf', 'WITHSCORES')
  for index = 1, #flat, 2 do
    local until_s = redis.call('HGET', key('revoked-until'), flat[index])
    found[#found + 1] = { flat[index + 1], flat[index], until_s }
  end
  return found
end

-- Numbers follow the clock, so that they still rise after a replica that lacked some takes over.
function operations.revoke(subject, until_s, forget_s)
  even_when_full()
  local now = now_ms()
  for _, old in ipairs(redis.call('ZRANGEBYSCORE', key('revoked-ends'), 0, now / 1000, 'LIMIT', 0, 8)) do
    redis.call('ZREM', key('revoked-ends'), old)
    redis.call('ZREM', key('revoked'), old)
    redis.call('HDEL', key('revoked-until'), old)
  end
  local last = tonumber(redis.call('GET', key('revoked-last')) or 0)
  local number = string.format('%.0f', math.max(now, last + 1))
  redis.call('SET', key('revoked-last'), number)
  redis.call('ZADD', key('revoked'), number, subject)
  redis.call('ZADD', key('revoked-ends'), forget_s, subject)
  return redis.call('HSET', key('revoked-until'), subject, until_s)
end
