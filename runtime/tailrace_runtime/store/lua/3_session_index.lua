-- The list of all sessions, and the servers' leases. Play writes nothing here.
--
-- A holder is a server under one lease. A lease that has run out is never renewed. The set
-- 'held:HOLDER' says where to look for orphans, and 'held:' has those that were given up. A
-- session's own entry has the last word on who holds it.

function operations.renew_lease(holder, lease_ms, is_new)
  even_when_full()
  local now = now_ms()
  if is_new == '0' and tonumber(redis.call('ZSCORE', key('leases'), holder) or 0) <= now then
    return 0
  end
  redis.call('ZADD', key('leases'), now + tonumber(lease_ms), holder)
  return 1
end

function operations.is_leased(holder)
  return tonumber(redis.call('ZSCORE', key('leases'), holder) or 0) > now_ms() and 1 or 0
end

local function forget_holder(id)
  local holder = redis.call('HGET', key('holders'), id)
  if holder then redis.call('SREM', key('held', holder), id) end
  return redis.call('HDEL', key('holders'), id)
end

-- With no holder at all it is suspended, and so is claimed only when a call asks for it.
function operations.note_holder(id, holder)
  even_when_full()
  if redis.call('HEXISTS', key('facts'), id) == 0 then return 0 end
  forget_holder(id)
  if holder then
    redis.call('HSET', key('holders'), id, holder)
    redis.call('SADD', key('held', holder), id)
    if holder ~= '' then redis.call('ZADD', key('leases'), 'NX', 0, holder) end
  end
  return 1
end

-- Returns whether it is new here. Its creator may have `created_max` sessions, or any number if
-- that is ''.
function operations.index_session(id, revision, creator, created_max, holder)
  if redis.call('HEXISTS', key('facts'), id) == 1 then return 0 end
  if created_max ~= '' and redis.call('ZCARD', key('made', creator)) >= tonumber(created_max) then
    return 'too many'
  end
  even_when_full()
  redis.call('HSET', key('facts'), id, revision .. ' ' .. creator)
  if creator ~= '' then redis.call('ZADD', key('made', creator), 0, id) end
  redis.call('ZADD', key('sessions'), 0, id)
  return operations.note_holder(id, holder)
end

function operations.unindex_session(id)
  local creator = string.match(redis.call('HGET', key('facts'), id) or ' ', ' (.*)')
  redis.call('ZREM', key('made', creator), id)
  redis.call('ZREM', key('sessions'), id)
  redis.call('HDEL', key('facts'), id)
  return forget_holder(id)
end

-- Returns some sessions that nobody holds, the holders whose leases end within `late_ms`, the
-- milliseconds until another's does, and the caller's own sessions unless there are `own_count`.
function operations.orphans(count, late_ms, own, own_count)
  local now, ids, late, wait_ms = now_ms(), redis.call('SRANDMEMBER', key('held', ''), count), {}, 1e9
  local leases = redis.call('ZRANGE', key('leases'), 0, 31, 'WITHSCORES')
  for index = 1, #leases, 2 do
    local holder, left_ms = leases[index], tonumber(leases[index + 1]) - now
    if left_ms <= 0 then
      local held = redis.call('SRANDMEMBER', key('held', holder), count)
      if #held == 0 then redis.call('ZREM', key('leases'), holder) end
      for _, id in ipairs(held) do ids[#ids + 1] = id end
    elseif holder ~= own and left_ms <= tonumber(late_ms) then
      late[#late + 1], wait_ms = holder, math.min(wait_ms, left_ms)
    elseif holder ~= own then
      wait_ms = math.min(wait_ms, left_ms - tonumber(late_ms))
    end
  end
  local is_miscounted = redis.call('SCARD', key('held', own)) ~= tonumber(own_count)
  return { ids, late, wait_ms, is_miscounted and redis.call('SMEMBERS', key('held', own)) or false }
end
