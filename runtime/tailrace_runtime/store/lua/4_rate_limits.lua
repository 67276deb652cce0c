-- A leaky bucket, kept as the time at which it will be empty. Returns the milliseconds to wait.
function operations.spend(cost_ms, burst_ms)
  even_when_full()
  local now = now_ms()
  local empty_at = math.max(tonumber(redis.call('GET', key('allowance')) or 0), now)
  local debt_ms = empty_at + tonumber(cost_ms) - now
  if debt_ms > tonumber(burst_ms) then return math.ceil(debt_ms - tonumber(burst_ms)) end
  local text = string.format('%.3f', now + debt_ms)
  redis.call('SET', key('allowance'), text, 'PX', math.ceil(debt_ms) + 1)
  return 0
end

function operations.refund(cost_ms)
  local empty_at = redis.call('GET', key('allowance'))
  if not empty_at then return 0 end
  even_when_full()
  local text = string.format('%.3f', tonumber(empty_at) - tonumber(cost_ms))
  redis.call('SET', key('allowance'), text, 'KEEPTTL')
  return 1
end
