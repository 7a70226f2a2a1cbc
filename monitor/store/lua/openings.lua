return for_each(ARGV[2], function(opening)
  local last = opening .. ('\255'):rep(8)
  return redis.call('ZRANGEBYLEX', bucket('openings', opening), '[' .. opening, '[' .. last, 'LIMIT', 0, ARGV[3])
end)
