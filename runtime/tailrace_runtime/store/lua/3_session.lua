-- One session's keys. Whoever last claimed it put a random token in its entry. Every write checks
-- that token, or goes to the list that is named after it, so a server that has lost the session can
-- write nothing, however long it was away.

-- Writes fill ARGV from `first` on: a command, a key, a count, and that many arguments.
local function apply_writes(first)
  while first <= #ARGV do
    local last = first + 2 + tonumber(ARGV[first + 2])
    redis.call(ARGV[first], key(ARGV[first + 1]), unpack(ARGV, first + 3, last))
    first = last + 1
  end
end

-- The entry, and the tail: the appends that have come since it was written.
local function read_entry()
  local tail = redis.call('HGET', key('entry'), 'tail')
  if not tail then return { {}, {} } end
  return { redis.call('HGETALL', key('entry')), redis.call('LRANGE', key('tail', tail), 1, -1) }
end

local function take(token, owner, holder)
  redis.call('HSET', key('entry'), 'token', token, 'owner', owner, 'holder', holder)
  redis.call('HINCRBY', key('entry'), 'epoch', 1)
  redis.call('HINCRBY', key('entry'), 'attempts', 1)
  return { 'claimed', read_entry() }
end

-- Renaming the tail stops its writer.
local function fence(token)
  local tail = key('tail', redis.call('HGET', key('entry'), 'tail'))
  if redis.call('EXISTS', tail) == 1 then redis.call('RENAME', tail, key('tail', token)) end
  redis.call('HSET', key('entry'), 'tail', token)
end

-- `creator` is the name of the API token that asks. It is stored in the field 'maker'.
function operations.create_session(token, owner, holder, revision, meta, creator)
  if redis.call('EXISTS', key('entry')) == 1 then return { 'exists', read_entry() } end
  redis.call('HSET', key('entry'), 'revision', revision, 'meta', meta, 'position', 0, 'tail', token)
  if creator ~= '' then redis.call('HSET', key('entry'), 'maker', creator) end
  apply_writes(8)
  return take(token, owner, holder)
end

-- It succeeds only if the session is still held as the caller last saw it.
function operations.claim_session(token, owner, holder, seen_token, seen_holder)
  local found = redis.call('HMGET', key('entry'), 'token', 'holder')
  if not found[1] then return { 'missing' } end
  if found[1] ~= seen_token or found[2] ~= seen_holder then return { 'held' } end
  even_when_full()
  fence(token)
  return take(token, owner, holder)
end

-- For a server that has a new lease, or with '' one that gives the session up.
function operations.set_holder(token, holder)
  local found = redis.call('HGET', key('entry'), 'token')
  if found ~= token then return found and 'moved' or 'closed' end
  even_when_full()
  redis.call('HSET', key('entry'), 'holder', holder)
  if holder == '' then
    fence(token .. '.released')
    redis.call('HSET', key('entry'), 'token', '-', 'owner', '', 'attempts', 0)
  end
  return 'ok'
end

-- `position` counts the session's appends. The writes are those of all after `base`, and take the
-- place of the tail. If Redis has come back with less than `base`, this returns what it has.
function operations.append(token, base, position, has_tail)
  local found = redis.call('HMGET', key('entry'), 'token', 'position', 'tail')
  if found[1] ~= token then return found[1] and 'moved' or 'closed' end
  local stored = tonumber(found[2])
  if stored < tonumber(base) then return stored end
  if stored >= tonumber(position) then return 'ok' end -- a repeat, whose reply was lost
  apply_writes(6)
  redis.call('DEL', key('tail', found[3]))
  if has_tail == '1' then redis.call('RPUSH', key('tail', token .. '.' .. position), '') end
  return 'ok'
end

function operations.delete_session()
  local tail = redis.call('HGET', key('entry'), 'tail')
  if not tail then return 0 end
  return redis.call('UNLINK', key('entry'), key('journal'), key('checkpoints'), key('tail', tail))
end

-- One consistent view of a session, with the journal from a tick on.
function operations.read_session(after_tick)
  return {
    read_entry(),
    redis.call('HKEYS', key('checkpoints')),
    redis.call('ZRANGEBYSCORE', key('journal'), '(' .. after_tick, '+inf'),
  }
end
