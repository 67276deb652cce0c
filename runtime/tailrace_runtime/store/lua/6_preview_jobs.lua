-- A job is named by its preview's key. It has one entry in the stream, and lives while a desk (a
-- sim server) waits for it. A worker shows that it is at work by claiming the entry again.

local QUEUE, GROUP = key('preview-queue'), 'workers'
local SLOW, SLOW_MS = key('preview-slow'), 2000
local WAIT_MS = 4000 -- a desk that is silent for this long waits no more
local JOB_MS = 60000 -- and its jobs are gone after this long, even with no worker to drop them
local BLAME_MS = 600000 -- so that asking again does not end more workers

local function ensure_queue()
  if redis.call('EXISTS', QUEUE) == 0 then
    redis.call('XGROUP', 'CREATE', QUEUE, GROUP, '0', 'MKSTREAM')
  end
end

local function drop_entry(entry)
  ensure_queue()
  redis.call('XACK', QUEUE, GROUP, entry)
  redis.call('XDEL', QUEUE, entry)
end

local function drop_job(id)
  local entry = redis.call('HGET', key('preview-job', id), 'entry')
  if entry then drop_entry(entry) end
  redis.call('DEL', key('preview-job', id), key('preview-desks', id))
end

local function enqueue(id)
  ensure_queue()
  redis.call('HSET', key('preview-job', id), 'entry', redis.call('XADD', QUEUE, '*', 'id', id))
end

local function wait_for(id, desk)
  redis.call('ZADD', key('preview-desks', id), now_ms() + WAIT_MS, desk)
  redis.call('PEXPIRE', key('preview-desks', id), JOB_MS)
  redis.call('PEXPIRE', key('preview-job', id), JOB_MS)
end

local function desks_of(id)
  return redis.call('ZRANGEBYSCORE', key('preview-desks', id), now_ms(), '+inf')
end

-- Whether this entry is of a job that someone waits for. If not, it is dropped.
local function is_wanted(id, entry)
  if redis.call('HGET', key('preview-job', id), 'entry') ~= entry then
    drop_entry(entry)
    return false
  end
  if #desks_of(id) > 0 then return true end
  drop_job(id)
  return false
end

local function age_ms(entry)
  return now_ms() - tonumber(string.match(entry, '^%d+'))
end

local function oldest_ms()
  local oldest = redis.call('XRANGE', QUEUE, '-', '+', 'COUNT', 1)[1]
  return oldest and age_ms(oldest[1]) or 0
end

-- With an empty order it only looks, and says 'absent' where it would have queued a job.
function operations.submit_preview(id, desk, depth_max, slow_depth_max, order, owner)
  even_when_full()
  if redis.call('EXISTS', key('preview', id)) == 1 then
    keep_nothing()
    return { 'cached', cached_preview(id, owner) }
  end
  if redis.call('EXISTS', key('preview-job', id)) == 1 then
    if is_stored_scene(owner) then redis.call('HSET', key('preview-job', id), 'owner', owner) end
    wait_for(id, desk)
    return { 'joined' }
  end
  local depth = redis.call('XLEN', QUEUE)
  -- The queue counts as slow for as long as it has to refuse.
  local is_slow = depth >= tonumber(slow_depth_max) and redis.call('PEXPIRE', SLOW, SLOW_MS) == 1
  if is_slow or depth >= tonumber(depth_max) then return { 'full', oldest_ms() } end
  if order == '' then return { 'absent' } end
  redis.call('HSET', key('preview-job', id), 'order', order, 'owner', owner)
  enqueue(id)
  wait_for(id, desk)
  return { 'queued' }
end

-- Keys follow. Returns those whose jobs are gone with no answer, as after Redis has restarted.
function operations.keep_waiting(desk)
  even_when_full()
  local lost = {}
  for index = 3, #ARGV do
    local id = ARGV[index]
    if redis.call('EXISTS', key('preview-job', id)) == 1 then
      wait_for(id, desk)
    elseif redis.call('HEXISTS', key('preview-answers', desk), id) == 0 then
      lost[#lost + 1] = id
    end
  end
  return lost
end

function operations.stop_waiting(desk, id)
  redis.call('ZREM', key('preview-desks', id), desk)
  if #desks_of(id) == 0 then drop_job(id) end
  return 1
end

function operations.collect_answers(desk)
  even_when_full()
  redis.call('DEL', key('preview-bell', desk))
  keep_nothing()
  local answers = redis.call('HGETALL', key('preview-answers', desk))
  redis.call('DEL', key('preview-answers', desk))
  return answers
end

-- Also drops the oldest job if nobody waits for it, or a dead desk's could fill the queue.
function operations.survey_previews()
  even_when_full()
  for _ = 1, 1000 do
    local oldest = redis.call('XRANGE', QUEUE, '-', '+', 'COUNT', 1)[1]
    if not oldest or is_wanted(oldest[2][2], oldest[1]) then break end
  end
  keep_nothing()
  return { redis.call('XLEN', QUEUE), cached_bytes() }
end

-- Said before anything that might end a process, and taken back if none was ended.
function operations.note_attempt(id, attempt)
  even_when_full()
  redis.call('RPUSH', key('preview-attempts', id), attempt)
  return redis.call('PEXPIRE', key('preview-attempts', id), BLAME_MS)
end

-- Returns the order, and the earlier attempts. A first attempt is noted at once.
function operations.start_preview(entry, id, attempt)
  even_when_full()
  if not is_wanted(id, entry) then return {} end
  local earlier = redis.call('LRANGE', key('preview-attempts', id), 0, -1)
  if #earlier == 0 then operations.note_attempt(id, attempt) end
  return { redis.call('HGET', key('preview-job', id), 'order'), earlier }
end

function operations.clear_attempt(id, attempt)
  return redis.call('LREM', key('preview-attempts', id), -1, attempt)
end

-- Pairs of entry and key follow. Returns the entries that nobody waits for any more.
function operations.keep_working(worker)
  even_when_full()
  local unwanted = {}
  for index = 3, #ARGV, 2 do
    if is_wanted(ARGV[index + 1], ARGV[index]) then
      redis.call('XCLAIM', QUEUE, GROUP, worker, 0, ARGV[index], 'JUSTID')
    else
      unwanted[#unwanted + 1] = ARGV[index]
    end
  end
  return unwanted
end

-- Takes one entry whose worker has fallen silent, and forgets silent workers that have none.
function operations.adopt_preview(worker, silence_ms)
  even_when_full()
  ensure_queue()
  for _, pending in ipairs(redis.call('XPENDING', QUEUE, GROUP, '-', '+', 1000)) do
    if pending[3] >= tonumber(silence_ms) then
      local claimed = redis.call('XCLAIM', QUEUE, GROUP, worker, silence_ms, pending[1])[1]
      if claimed then return { claimed[1], claimed[2][2] } end
    end
  end
  for _, flat in ipairs(redis.call('XINFO', 'CONSUMERS', QUEUE, GROUP)) do
    local consumer = {}
    for index = 1, #flat, 2 do consumer[flat[index]] = flat[index + 1] end
    if consumer.pending == 0 and consumer.idle > BLAME_MS then
      redis.call('XGROUP', 'DELCONSUMER', QUEUE, GROUP, consumer.name)
    end
  end
  return {}
end

function operations.requeue_preview(entry, id)
  even_when_full()
  if not is_wanted(id, entry) then return 0 end
  drop_entry(entry)
  enqueue(id)
  return 1
end

-- The result is cached if it fits the budget, and each waiting desk gets it in any case.
function operations.finish_preview(id, result, budget, is_cleared)
  even_when_full()
  local desks, owner = desks_of(id), redis.call('HGET', key('preview-job', id), 'owner')
  drop_job(id)
  if is_cleared == '1' then redis.call('DEL', key('preview-attempts', id)) end
  for _, desk in ipairs(desks) do
    redis.call('RPUSH', key('preview-bell', desk), '')
    redis.call('PEXPIRE', key('preview-bell', desk), WAIT_MS)
  end
  keep_nothing()
  for _, desk in ipairs(desks) do
    redis.call('HSET', key('preview-answers', desk), id, result)
    redis.call('PEXPIRE', key('preview-answers', desk), WAIT_MS)
  end
  if owner then cache_preview(id, owner, result, tonumber(budget)) end
  keep_all()
  return 1
end

function operations.shed_previews(depth_max, wait_ms, refusal)
  local depth = redis.call('XLEN', QUEUE)
  if depth <= tonumber(depth_max) then return 0 end
  local unbegun = depth - redis.call('XPENDING', QUEUE, GROUP)[1]
  local newest_first = unbegun > 0 and redis.call('XREVRANGE', QUEUE, '+', '-', 'COUNT', unbegun)
  if not newest_first or age_ms(newest_first[unbegun][1]) < tonumber(wait_ms) then return 0 end
  even_when_full()
  redis.call('SET', SLOW, 1, 'PX', SLOW_MS)
  for index = 1, math.min(depth - tonumber(depth_max), unbegun) do
    operations.finish_preview(newest_first[index][2][2], refusal, 0, '0')
  end
  return 1
end
