-- An asset lives while its set of users has a member, and for this long afterwards.
local UNUSED_ASSET_S = 3600

-- A revision's ID, and those of the files that it names.
local function with_files(revision)
  local assets = { revision }
  for file in string.gmatch(redis.call('HGET', key('asset', revision), 'files') or '', '%S+') do
    assets[#assets + 1] = file
  end
  return assets
end

local function use_revision(revision, user)
  for _, asset in ipairs(with_files(revision)) do
    redis.call('SADD', key('users', asset), user)
    redis.call('PERSIST', key('asset', asset))
  end
end

local function expire_if_unused(asset)
  if redis.call('EXISTS', key('users', asset)) == 0 then
    redis.call('EXPIRE', key('asset', asset), UNUSED_ASSET_S)
  end
end

local function stop_using_revision(revision, user)
  for _, asset in ipairs(with_files(revision)) do
    redis.call('SREM', key('users', asset), user)
    expire_if_unused(asset)
  end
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
  stop_using_revision(revision, 'scene ' .. name)
  return 1
end

-- A revision is an asset, the scene's document, with a summary and its files' IDs beside it.
function operations.put_revision(revision, document, summary, files)
  redis.call('HSET', key('asset', revision), 'summary', summary, 'files', files)
  return operations.put_asset(revision, document)
end

function operations.put_scene(name, revision, document, summary, files)
  operations.put_revision(revision, document, summary, files)
  operations.delete_scene(name)
  redis.call('HSET', key('scenes'), name, revision)
  redis.call('ZADD', key('scene-names'), 0, name)
  use_revision(revision, 'scene ' .. name)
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
