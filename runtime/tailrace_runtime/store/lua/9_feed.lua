-- The feed of sessions that start and end: one stream, in which each event stands once.

local EVENTS_KEPT, EVENTS_KEPT_MS = 500000, 7 * 86400000

local function trim_feed()
  local over = redis.call('XLEN', key('events')) - EVENTS_KEPT
  for index, event in ipairs(redis.call('XRANGE', key('events'), '-', '+', 'COUNT', 2)) do
    if index > over and tonumber(string.match(event[1], '^%d+')) > now_ms() - EVENTS_KEPT_MS then
      return
    end
    redis.call('XDEL', key('events'), event[1])
    redis.call('SREM', key('announced'), event[2][2])
    redis.call('SET', key('trimmed'), event[1])
  end
end

function operations.announce(name, creator, event)
  even_when_full()
  if redis.call('SADD', key('announced'), name) == 0 then return 0 end
  redis.call('XADD', key('events'), '*', 'name', name, 'creator', creator, 'event', event)
  trim_feed()
  return 1
end

-- Returns the last event that was dropped, and those from `first` on.
function operations.read_feed(first, count)
  local trimmed = redis.call('GET', key('trimmed')) or '0-0'
  return { trimmed, redis.call('XRANGE', key('events'), first, '+', 'COUNT', count) }
end
