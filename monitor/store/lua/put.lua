for at = 2, #ARGV, 3 do
  redis.call('HSETNX', bucket(ARGV[at], ARGV[at + 1]), ARGV[at + 1], ARGV[at + 2])
end
