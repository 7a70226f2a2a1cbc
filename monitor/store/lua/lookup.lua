return for_each(ARGV[2], function(post)
  local row, entry = held(post)
  return entry and row .. entry:sub(9) or row
end)
