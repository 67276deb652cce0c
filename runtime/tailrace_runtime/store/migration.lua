-- One step of the move from format 1. `migration.py` runs the steps.

local PIECE_BYTES = 1048576
local UNUSED_MS = 3600000

local function now_ms()
  return tonumber(redis.call('TIME')[1]) * 1000
end

local function key(tag, name)
  return 'tailrace:{' .. tag .. '}:' .. name
end

-- A full Redis refuses a script at its first write, unless that write only removes.
redis.call('DEL', 'tailrace:nothing')

if ARGV[1] == 'begin' then
  if redis.call('GET', KEYS[1]) ~= '1' then return 1 end
  if redis.call('ZCOUNT', 'tailrace:members', now_ms(), '+inf') > 0 then return 0 end
  -- Servers of format 1 take this for no number, and so do not start.
  redis.call('SET', KEYS[1], ARGV[2])
  return 1
end

if ARGV[1] == 'scan' then return redis.call('SCAN', ARGV[2], 'MATCH', ARGV[3], 'COUNT', 1000) end

local old = ARGV[2]
if old == KEYS[1] or redis.call('EXISTS', old) == 0 then return 0 end
local name = string.sub(old, #'tailrace:' + 1)
local kind, id = string.match(name, '^([^:]*):?(.*)$')

local function move_session()
  local revision, maker = unpack(redis.call('HMGET', old, 'revision', 'maker'))
  redis.call('HSET', key('sessions', 'facts'), id, revision .. ' ' .. (maker or ''))
  redis.call('HSET', old, 'token', '-', 'holder', '', 'tail', 'none')
  redis.call('RENAME', old, key('session.' .. id, 'entry'))
end

-- A session that had a lease is an orphan now. One that had none stays suspended.
local function move_leases()
  for _, session in ipairs(redis.call('ZRANGE', old, 0, -1)) do
    redis.call('SADD', key('sessions', 'held:'), session)
    redis.call('HSET', key('sessions', 'holders'), session, '')
  end
  redis.call('DEL', old)
end

local function move_asset()
  local content, pieces = redis.call('HGET', old, 'content'), 0
  for first = 1, math.max(#content, 1), PIECE_BYTES do
    local piece = string.sub(content, first, first + PIECE_BYTES - 1)
    redis.call('SET', key('piece.' .. id .. '.' .. pieces, 'content'), piece)
    pieces = pieces + 1
  end
  redis.call('HDEL', old, 'content')
  redis.call('HSET', old, 'home', id, 'pieces', pieces, 'by:', 1)
  -- Format 1 did not list a scene's earlier revisions. They were found while their name was.
  local summary = redis.call('HGET', old, 'summary')
  local scene = summary and cjson.decode(summary).name
  if scene and redis.call('HEXISTS', key('scenes', 'scenes'), scene) == 1 then
    redis.call('HSET', old, 'named', 1)
    redis.call('SADD', key('scenes', 'revisions:' .. scene), id)
  end
  if redis.call('EXISTS', key('scenes', 'users:' .. id)) == 0 then
    redis.call('ZADD', key('scenes', 'unused'), now_ms() + UNUSED_MS, id)
  end
  redis.call('PERSIST', old)
  redis.call('RENAME', old, key('scenes', name))
end

if kind == 'session' then
  move_session()
elseif kind == 'journal' or kind == 'checkpoints' then
  redis.call('RENAME', old, key('session.' .. id, kind))
elseif kind == 'leases' then
  move_leases()
elseif kind == 'sessions' or kind == 'made' then
  redis.call('RENAME', old, key('sessions', name))
elseif kind == 'asset' then
  move_asset()
elseif kind == 'scenes' or kind == 'users' or kind == 'revisions' then
  redis.call('RENAME', old, key('scenes', name))
elseif kind == 'scene-names' then
  redis.call('ZUNIONSTORE', key('scenes', 'listed-names'), 1, old)
  redis.call('RENAME', old, key('scenes', name))
elseif string.match(kind, '^preview') or kind == 'members' or kind == 'loads' or kind == 'allowance' then
  redis.call('UNLINK', old)
end
return 1
