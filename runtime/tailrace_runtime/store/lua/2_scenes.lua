-- An asset lives while its set of users has a member, and for this long afterwards.
local UNUSED_ASSET_S = 3600

local function use_asset(asset, user)
  redis.call('SADD', key('users', asset), user)
  redis.call('PERSIST', key('asset', asset))
end

local function expire_if_unused(asset)
  if redis.call('EXISTS', key('users', asset)) == 0 then
    redis.call('EXPIRE', key('asset', asset), UNUSED_ASSET_S)
  end
end

local function stop_using_asset(asset, user)
  redis.call('SREM', key('users', asset), user)
  expire_if_unused(asset)
end

function operations.put_asset(asset, content)
  redis.call('HSETNX', key('asset', asset), 'content', content)
  expire_if_unused(asset)
  return 1
end

function operations.delete_scene(name)
  local revision = redis.call('HGET', key('scenes'), name)
  if not revision then return 0 end
  redis.call('HDEL', key('scenes'), name)
  redis.call('ZREM', key('scene-names'), name)
  stop_using_asset(revision, 'scene ' .. name)
  return 1
end

-- A revision is an asset, the scene's document, with a summary beside it.
function operations.put_revision(revision, document, summary)
  redis.call('HSET', key('asset', revision), 'summary', summary)
  return operations.put_asset(revision, document)
end

function operations.put_scene(name, revision, document, summary)
  operations.put_revision(revision, document, summary)
  operations.delete_scene(name)
  redis.call('HSET', key('scenes'), name, revision)
  redis.call('ZADD', key('scene-names'), 0, name)
  use_asset(revision, 'scene ' .. name)
  return 1
end

function operations.find_scene(name_or_revision)
  local revision = redis.call('HGET', key('scenes'), name_or_revision) or name_or_revision
  return redis.call('HGET', key('asset', revision), 'summary')
end

function operations.list_scenes(after, count)
  local names = redis.call('ZRANGEBYLEX', key('scene-names'), '(' .. after, '+', 'LIMIT', 0, count)
  local summaries = {}
  for index, name in ipairs(names) do summaries[index] = operations.find_scene(name) end
  return summaries
end
