-- Finished previews by key, when each was last used, and whose each is. An owner is 'scene NAME',
-- or the hash of a scene that was sent with its request.

local ENTRY_OVERHEAD_BYTES = 320
local EVICTIONS_MAX = 2000 -- in one call, so that no journal waits long behind it

-- What follows stays out of the append-only file and replicas, which sessions need to be quick.
local function stop_replicating()
  if redis.set_repl then redis.set_repl(redis.REPL_NONE) end
end

local function resume_replicating()
  if redis.set_repl then redis.set_repl(redis.REPL_ALL) end
end

local function entry_bytes(id)
  return redis.call('STRLEN', key('preview', id)) + ENTRY_OVERHEAD_BYTES
end

-- Call after stop_replicating. A copy of Redis that has lost the count makes it again.
local function cached_bytes()
  local bytes = tonumber(redis.call('GET', key('preview-bytes')))
  if bytes then return bytes end
  bytes = 0
  for _, id in ipairs(redis.call('ZRANGE', key('preview-uses'), 0, -1)) do
    bytes = bytes + entry_bytes(id)
  end
  if bytes > 0 then redis.call('SET', key('preview-bytes'), bytes) end
  return bytes
end

local function disown_preview(id)
  local owner = redis.call('HGET', key('preview-owners'), id)
  if not owner then return end
  redis.call('SREM', key('previews-of', owner), id)
  redis.call('HDEL', key('preview-owners'), id)
end

local function own_preview(id, owner)
  if redis.call('HGET', key('preview-owners'), id) == owner then return end
  disown_preview(id)
  redis.call('SADD', key('previews-of', owner), id)
  redis.call('HSET', key('preview-owners'), id, owner)
end

local function is_stored_scene(owner)
  return string.sub(owner, 1, 6) == 'scene '
end

local function cached_preview(id, owner)
  redis.call('ZADD', key('preview-uses'), now_ms(), id)
  if is_stored_scene(owner) then own_preview(id, owner) end
  return redis.call('GET', key('preview', id))
end

-- A removal does go to the append-only file and replicas, since a rewrite of that file or a
-- replica's first sync copies the whole cache.
local function drop_preview(id)
  stop_replicating()
  local bytes = cached_bytes() - entry_bytes(id)
  resume_replicating()
  redis.call('DEL', key('preview', id), key('preview-bytes'))
  redis.call('ZREM', key('preview-uses'), id)
  disown_preview(id)
  stop_replicating()
  if bytes > 0 then redis.call('SET', key('preview-bytes'), bytes) end
end

-- Those that are being drawn are not cached either, unless `keep_previews` comes first.
function operations.drop_previews(owner)
  even_when_full()
  if is_stored_scene(owner) then redis.call('SET', key('previews-dropped', owner), 1, 'EX', 900) end
  for _, id in ipairs(redis.call('SMEMBERS', key('previews-of', owner))) do drop_preview(id) end
  resume_replicating()
  return 1
end

function operations.keep_previews(owner)
  return redis.call('DEL', key('previews-dropped', owner))
end

function operations.trim_previews(budget)
  even_when_full()
  stop_replicating()
  for _ = 1, EVICTIONS_MAX do
    if cached_bytes() <= tonumber(budget) then break end
    local id = redis.call('ZRANGE', key('preview-uses'), 0, 0)[1]
    if not id then return redis.call('DEL', key('preview-bytes')) end
    drop_preview(id)
  end
  return 1
end

local function cache_preview(id, owner, result, budget)
  local size = #result + ENTRY_OVERHEAD_BYTES
  if size > budget / 2 or redis.call('EXISTS', key('preview', id)) == 1 then return end
  -- Its scene may have been deleted while it was drawn.
  if redis.call('EXISTS', key('previews-dropped', owner)) == 1 then return end
  operations.trim_previews(budget - size)
  redis.call('SET', key('preview', id), result)
  redis.call('ZADD', key('preview-uses'), now_ms(), id)
  redis.call('INCRBY', key('preview-bytes'), size)
  own_preview(id, owner)
end
