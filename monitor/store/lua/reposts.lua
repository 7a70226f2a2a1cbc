return for_each(ARGV[2], function(link)
  return redis.call('SMEMBERS', prefix .. 'reposts:' .. link)
end)
