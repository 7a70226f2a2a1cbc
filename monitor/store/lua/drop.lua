return for_each(ARGV[2], function(number)
  for at = 3, #ARGV do redis.call('HDEL', bucket(ARGV[at], number), number) end
  return 1
end)
