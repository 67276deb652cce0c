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

-- Every revision that the name has had is marked, since sessions may keep any of them in Redis.
function operations.delete_scene(name)
  local newest = redis.call('HGET', key('scenes'), name)
  if not newest then return 0 end
  redis.call('HDEL', key('scenes'), name)
  redis.call('ZREM', key('scene-names'), name)
  redis.call('SADD', key('revisions', name), newest)
  stop_using_revision(newest, 'scene ' .. name)
  for _, revision in ipairs(redis.call('SMEMBERS', key('revisions', name))) do
    if redis.call('EXISTS', key('asset', revision)) == 1 then
      redis.call('HSET', key('asset', revision), 'deleted', 1)
      redis.call('HDEL', key('asset', revision), 'named')
      stop_using_revision(revision, 'recordings ' .. revision)
    end
    operations.drop_previews(revision)
  end
  redis.call('DEL', key('revisions', name))
  operations.drop_previews('scene ' .. name)
  return 1
end

-- A revision is an asset, the scene's document, with a summary and its files' IDs beside it.
function operations.put_revision(revision, document, summary, files)
  redis.call('HSET', key('asset', revision), 'summary', summary, 'files', files)
  return operations.put_asset(revision, document)
end

-- Notes a revision that is being replaced, and forgets a few of those that have expired.
local function note_earlier(name, revision)
  for _, earlier in ipairs(redis.call('SRANDMEMBER', key('revisions', name), 16)) do
    if redis.call('EXISTS', key('asset', earlier)) == 0 then
      redis.call('SREM', key('revisions', name), earlier)
    end
  end
  redis.call('SADD', key('revisions', name), revision)
end

function operations.put_scene(name, revision, document, summary, files)
  operations.put_revision(revision, document, summary, files)
  redis.call('HDEL', key('asset', revision), 'deleted')
  redis.call('HSET', key('asset', revision), 'named', 1)
  local earlier = redis.call('HGET', key('scenes'), name)
  if earlier and earlier ~= revision then
    stop_using_revision(earlier, 'scene ' .. name)
    note_earlier(name, earlier)
  end
  redis.call('HSET', key('scenes'), name, revision)
  redis.call('ZADD', key('scene-names'), 0, name)
  use_revision(revision, 'scene ' .. name)
  return 1
end

-- For recordings that name a revision and do not hold it. It stays until its scene is deleted.
function operations.keep_revision(name, revision)
  if redis.call('HEXISTS', key('scenes'), name) == 0 then return 0 end
  if redis.call('HEXISTS', key('asset', revision), 'deleted') == 1 then return 0 end
  even_when_full()
  redis.call('SADD', key('revisions', name), revision)
  use_revision(revision, 'recordings ' .. revision)
  return 1
end

local function summary_of(name)
  local revision = redis.call('HGET', key('scenes'), name)
  return revision and redis.call('HGET', key('asset', revision), 'summary')
end

-- A revision comes first: data of format 1 may have a name that is another scene's revision.
-- Returns the summary, and 0 unless its scene is known to be stored: a revision from format 1 or
-- from a recording is not marked either way.
function operations.find_scene(name_or_revision)
  local found = redis.call('HMGET', key('asset', name_or_revision), 'summary', 'deleted', 'named')
  if found[2] then return {} end
  if found[1] then return { found[1], found[3] and 1 or 0 } end
  local summary = summary_of(name_or_revision)
  return summary and { summary, 1 } or {}
end

function operations.list_scenes(after, count)
  local names = redis.call('ZRANGEBYLEX', key('scene-names'), '(' .. after, '+', 'LIMIT', 0, count)
  local summaries = {}
  for index, name in ipairs(names) do summaries[index] = summary_of(name) end
  return summaries
end
