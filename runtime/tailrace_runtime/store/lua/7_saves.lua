-- Users' saved data, and leaderboards. Each user and each board has a tag.

-- Longer than a session may lie between a crash and its restore, or a server may be frozen.
local STORED_TICK_S = 7 * 86400

-- A restored session runs some ticks again, and so sends their writes again. This returns the last
-- tick whose writes are here already, and notes that those up to `tick` now are.
local function advance(session, tick)
  even_when_full() -- or a session with writes waiting could not be closed, to make room
  local mark = key('stored', session)
  local before = tonumber(redis.call('GET', mark) or -1)
  redis.call('SET', mark, math.max(before, tonumber(tick)), 'EX', STORED_TICK_S)
  return before
end

-- Triples of tick, key and JSON follow. Empty JSON deletes.
function operations.write_saved(scene, session, tick)
  local before, saved = advance(session, tick), key('saved', scene)
  redis.call('SADD', key('user'), scene)
  for index = 5, #ARGV, 3 do
    if tonumber(ARGV[index]) > before then
      if ARGV[index + 2] == '' then
        redis.call('HDEL', saved, ARGV[index + 1])
      else
        redis.call('HSET', saved, ARGV[index + 1], ARGV[index + 2])
      end
    end
  end
  return 1
end

-- A user's index says where to look, to export or erase them.
function operations.index_score(place)
  even_when_full()
  return redis.call('SADD', key('user'), place)
end

-- Fours of tick, user, name and score follow.
function operations.post_scores(keep, kept_max, session, tick)
  local before = advance(session, tick)
  local board, names = key('board'), key('board-names')
  for index = 6, #ARGV, 4 do
    local user, name, score = ARGV[index + 1], ARGV[index + 2], ARGV[index + 3]
    if tonumber(ARGV[index]) > before then
      local old, new = tonumber(redis.call('ZSCORE', board, user) or ''), tonumber(score)
      if keep == 'total' then
        redis.call('ZINCRBY', board, score, user)
        redis.call('HSET', names, user, name)
      elseif not old or (keep == 'highest' and new > old) or (keep == 'lowest' and new < old) then
        redis.call('ZADD', board, score, user)
        redis.call('HSET', names, user, name)
      end
    end
  end
  local over = redis.call('ZCARD', board) - tonumber(kept_max)
  if over > 0 then
    local worst = redis.call(keep == 'lowest' and 'ZREVRANGE' or 'ZRANGE', board, 0, over - 1)
    for _, user in ipairs(worst) do operations.erase_score(user) end
  end
  return 1
end

-- The best `count`, and then any of the users that follow. Each is a rank, name, user and score.
function operations.read_board(keep, count)
  local board, is_lowest = key('board'), keep == 'lowest'
  local users = redis.call(is_lowest and 'ZRANGE' or 'ZREVRANGE', board, 0, tonumber(count) - 1)
  for index = 4, #ARGV do users[#users + 1] = ARGV[index] end
  local lines = {}
  for _, user in ipairs(users) do
    local score = redis.call('ZSCORE', board, user)
    if score then
      local better = is_lowest and redis.call('ZCOUNT', board, '-inf', '(' .. score)
        or redis.call('ZCOUNT', board, '(' .. score, '+inf')
      local name = redis.call('HGET', key('board-names'), user) or ''
      lines[#lines + 1] = { better + 1, name, user, score }
    end
  end
  return lines
end

function operations.erase_score(user)
  redis.call('ZREM', key('board'), user)
  return redis.call('HDEL', key('board-names'), user)
end
