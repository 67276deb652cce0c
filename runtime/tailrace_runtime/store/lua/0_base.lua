-- The files of this folder are joined, in order of name, into one script.

local operations = {}

-- An operation's keys all have the tag of those that it was given.
local prefix = string.sub(KEYS[1], 1, -2)
local function key(...)
  return prefix .. table.concat({ ... }, ':')
end

-- Redis's own clock, so that servers need not agree on the time.
-- It is read once in an operation.
local now
local function now_ms()
  if not now then
    local time = redis.call('TIME')
    now = tonumber(time[1]) * 1000 + math.floor(tonumber(time[2]) / 1000)
  end
  return now
end

-- A full Redis refuses a script at its first write, unless that write only removes.
-- Operations that must work when it is full begin with this.
local has_written = false
local function even_when_full()
  if not has_written then redis.call('DEL', key('nothing')) end
  has_written = true
end
