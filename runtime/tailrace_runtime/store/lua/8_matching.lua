-- A pool lists the sessions that join-or-create may fill, oldest first. Only a session's own server
-- knows for sure whether it has room, so callers ask that next.

-- Returns the oldest session but for those that follow, which have been tried. With none, it lists
-- `new_id`, so that everyone who comes meanwhile gets the same one. While a session may not exist
-- yet, the request ID that creates it comes with it.
function operations.next_in_pool(new_id, request_id, creating_s)
  local pool, tried = key('pool'), {}
  for index = 5, #ARGV do tried[ARGV[index]] = true end
  for _, id in ipairs(redis.call('ZRANGE', pool, 0, #ARGV - 4)) do
    if not tried[id] then return { id, redis.call('GET', key('creating', id)) or '' } end
  end
  redis.call('ZADD', pool, now_ms(), new_id)
  redis.call('SET', key('creating', new_id), request_id, 'EX', creating_s)
  return { new_id, request_id }
end

function operations.leave_pool(id)
  redis.call('DEL', key('creating', id))
  return redis.call('ZREM', key('pool'), id)
end
