return for_each(ARGV[2], function(number)
  return redis.call('HGET', bucket(ARGV[3], number), number)
end)
