-- Scenes' names and revisions. They have the tag of the assets, whose users they are.

-- A revision's ID, and those of the files that it names.
local function with_files(revision)
  local assets = { revision }
  for file in string.gmatch(redis.call('HGET', key('asset', revision), 'files') or '', '%S+') do
    assets[#assets + 1] = file
  end
  return assets
end

function operations.use_revision(revision, user)
  if redis.call('HEXISTS', key('asset', revision), 'summary') == 0 then return 0 end
  for _, asset in ipairs(with_files(revision)) do
    redis.call('SADD', key('users', asset), user)
    redis.call('ZREM', key('unused'), asset)
  end
  return 1
end

function operations.stop_using_revision(revision, user)
  for _, asset in ipairs(with_files(revision)) do
    if redis.call('SREM', key('users', asset), user) == 1 then expire_if_unused(asset) end
  end
  return 1
end

-- A revision is an asset, the scene's document, with a summary and its files' IDs beside it.
function operations.put_revision(revision, summary, files)
  return redis.call('HSET', key('asset', revision), 'summary', summary, 'files', files)
end

-- Notes a revision or a bundle of a scene, and forgets a few of those that have expired.
local function note_part(name, asset)
  for _, earlier in ipairs(redis.call('SRANDMEMBER', key('revisions', name), 16)) do
    if redis.call('EXISTS', key('asset', earlier)) == 0 then
      redis.call('SREM', key('revisions', name), earlier)
    end
  end
  redis.call('SADD', key('revisions', name), asset)
  redis.call('PERSIST', key('revisions', name))
end

-- 'listed-names' has the scenes that everyone may see: those with no owner, and shared ones.
function operations.put_scene(name, revision, summary, files, bundle, has_owner)
  operations.put_revision(revision, summary, files)
  redis.call('HDEL', key('asset', revision), 'deleted')
  redis.call('HSET', key('asset', revision), 'named', 1)
  local earlier = redis.call('HGET', key('scenes'), name)
  if earlier and earlier ~= revision then
    operations.stop_using_revision(earlier, 'scene ' .. name)
    note_part(name, earlier)
  end
  note_part(name, revision)
  if bundle ~= '' then note_part(name, bundle) end
  redis.call('HSET', key('scenes'), name, revision)
  redis.call('ZADD', key('scene-names'), 0, name)
  if has_owner == '0' then redis.call('ZADD', key('listed-names'), 0, name) end
  return operations.use_revision(revision, 'scene ' .. name)
end

-- Either may be '', to leave it as it is.
function operations.update_scene(name, is_shared, metadata)
  if redis.call('HEXISTS', key('scenes'), name) == 0 then return 0 end
  if is_shared == '0' then redis.call('ZREM', key('listed-names'), name) end
  if is_shared == '1' then redis.call('ZADD', key('listed-names'), 0, name) end
  if metadata ~= '' then redis.call('HSET', key('scene-metadata'), name, metadata) end
  return 1
end

-- Every revision that the name has had is marked, since sessions may keep any of them in Redis.
-- Their list stays for as long as an unused asset does, for `purge_scene`. Returns whether the name
-- was stored, the list, and the sessions that run them.
function operations.delete_scene(name)
  local newest = redis.call('HGET', key('scenes'), name)
  even_when_full()
  if newest then
    redis.call('HDEL', key('scenes'), name)
    redis.call('HDEL', key('scene-metadata'), name)
    redis.call('ZREM', key('scene-names'), name)
    redis.call('ZREM', key('listed-names'), name)
    redis.call('SADD', key('revisions', name), newest)
    operations.stop_using_revision(newest, 'scene ' .. name)
  end
  local revisions, sessions = redis.call('SMEMBERS', key('revisions', name)), {}
  for _, revision in ipairs(revisions) do
    if redis.call('HEXISTS', key('asset', revision), 'summary') == 1 then
      redis.call('HSET', key('asset', revision), 'deleted', 1)
      redis.call('HDEL', key('asset', revision), 'named')
      operations.stop_using_revision(revision, 'recordings ' .. revision)
      for _, user in ipairs(redis.call('SMEMBERS', key('users', revision))) do
        sessions[#sessions + 1] = string.match(user, '^session (.*)')
      end
    end
  end
  if #sessions == 0 then redis.call('PEXPIRE', key('revisions', name), UNUSED_MS) end
  return { newest and 1 or 0, revisions, sessions }
end

-- After `delete_scene`: removes all that nothing else uses, and that no other author has uploaded.
function operations.purge_scene(name, owner)
  if redis.call('HEXISTS', key('scenes'), name) == 1 then return 0 end
  even_when_full()
  local assets = {}
  for _, revision in ipairs(redis.call('SMEMBERS', key('revisions', name))) do
    for _, asset in ipairs(with_files(revision)) do assets[asset] = true end
  end
  for asset in pairs(assets) do
    local is_shared = redis.call('EXISTS', key('users', asset)) == 1
    if not is_shared then
      redis.call('HDEL', key('asset', asset), 'by:' .. owner)
      for _, field in ipairs(redis.call('HKEYS', key('asset', asset))) do
        is_shared = is_shared or string.match(field, '^by:.') ~= nil
      end
    end
    if not is_shared then remove_asset(asset) end
  end
  return redis.call('DEL', key('revisions', name))
end

-- For recordings that name a revision and do not hold it. It stays until its scene is deleted.
function operations.keep_revision(revision)
  if redis.call('HEXISTS', key('asset', revision), 'named') == 0 then return 0 end
  even_when_full()
  return operations.use_revision(revision, 'recordings ' .. revision)
end

-- A summary, whether everyone may see it, and its metadata.
local function described(name, revision)
  return {
    redis.call('HGET', key('asset', revision), 'summary'),
    redis.call('ZSCORE', key('listed-names'), name) and 1 or 0,
    redis.call('HGET', key('scene-metadata'), name) or '',
  }
end

-- Takes names or revisions, and finds the first. A revision comes before a name, since data of
-- format 1 may have a name that is another scene's revision.
function operations.find_scene(...)
  for _, text in ipairs({ ... }) do
    local summary, named = unpack(redis.call('HMGET', key('asset', text), 'summary', 'named'))
    if summary then return named and described(cjson.decode(summary).name, text) or {} end
    local revision = redis.call('HGET', key('scenes'), text)
    if revision then return described(text, revision) end
  end
  return {}
end

function operations.list_scenes(list, first, last, count)
  local scenes = {}
  for index, name in ipairs(redis.call('ZRANGEBYLEX', key(list), first, last, 'LIMIT', 0, count)) do
    scenes[index] = described(name, redis.call('HGET', key('scenes'), name))
  end
  return scenes
end
