-- The list of assets. An asset's content is in pieces under tags of their own, which are named by
-- its `home`. Each upload has a new home, so removing an old copy cannot harm a new one.

-- An asset lives while its set of users has a member, and for this long afterwards.
local UNUSED_MS = 3600000

local function expire_if_unused(asset)
  if redis.call('EXISTS', key('users', asset)) == 0 then
    redis.call('ZADD', key('unused'), now_ms() + UNUSED_MS, asset)
  end
end

local function discard_pieces(home, pieces, after_ms)
  redis.call('ZADD', key('trash'), now_ms() + after_ms, home .. ' ' .. pieces)
end

local function remove_asset(asset)
  local home, pieces = unpack(redis.call('HMGET', key('asset', asset), 'home', 'pieces'))
  if home then discard_pieces(home, pieces, 0) end
  redis.call('DEL', key('asset', asset))
  redis.call('ZREM', key('unused'), asset)
end

-- `uploader` is an author's name, or '' for anyone else. Returns the home and the pieces, if it has
-- the asset already. Otherwise the new pieces count as trash, until `finish_upload`.
function operations.begin_upload(asset, uploader, new_home, new_pieces)
  local home, pieces = unpack(redis.call('HMGET', key('asset', asset), 'home', 'pieces'))
  if not home then
    discard_pieces(new_home, new_pieces, UNUSED_MS)
    return {}
  end
  redis.call('HSET', key('asset', asset), 'by:' .. uploader, 1)
  expire_if_unused(asset)
  return { home, pieces }
end

function operations.finish_upload(asset, uploader, home, pieces)
  if redis.call('HSETNX', key('asset', asset), 'home', home) == 1 then
    redis.call('HSET', key('asset', asset), 'pieces', pieces)
    redis.call('ZREM', key('trash'), home .. ' ' .. pieces)
  end
  redis.call('HSET', key('asset', asset), 'by:' .. uploader, 1)
  expire_if_unused(asset)
  return 1
end

-- Removes some assets whose time is up, and returns pieces for the caller to delete.
function operations.sweep_assets(count)
  even_when_full()
  for _, asset in ipairs(redis.call('ZRANGEBYSCORE', key('unused'), 0, now_ms(), 'LIMIT', 0, count)) do
    remove_asset(asset)
  end
  return redis.call('ZRANGEBYSCORE', key('trash'), 0, now_ms(), 'LIMIT', 0, count)
end
