-- Calls, tables, strings, floating point, coroutines, errors, the compiler and the collector.
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
print("calls", fibonacci(22))

local state = 1
local function random(limit)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % limit + 1
end

local numbers = {}
for i = 1, 5000 do numbers[i] = random(100000) end
table.sort(numbers, function(a, b) return a > b end)
print("sort", numbers[1], numbers[2500], numbers[5000])

local words, counts, kinds = {}, {}, 0
for i = 1, 6000 do words[i] = string.char(96 + random(6), 96 + random(26)):rep(random(3)) end
local text = table.concat(words, " ")
for word in text:gmatch("%a+") do
  kinds = kinds + (counts[word] and 0 or 1)
  counts[word] = (counts[word] or 0) + 1
end
print("strings", #text, kinds, select(2, text:upper():gsub("A(%u)", "%1")))

local inside = 0
for y = -1, 1, 0.05 do
  for x = -2, 0.5, 0.05 do
    local re, im, steps = 0.0, 0.0, 0
    while steps < 40 and re * re + im * im < 4 do re, im, steps = re * re - im * im + x, 2 * re * im + y, steps + 1 end
    inside = inside + steps // 40
  end
end
print("floats", inside, ("%.10f %.10g %s"):format(math.sin(1) * math.exp(2), 2 ^ 0.5, tonumber("0x1.8p3")))

local Tree = {}
Tree.__index = Tree
function Tree.new(depth) return setmetatable(depth > 0 and { Tree.new(depth - 1), Tree.new(depth - 1) } or {}, Tree) end
function Tree:size() return 1 + (self[1] and self[1]:size() + self[2]:size() or 0) end
local nodes = 0
for _ = 1, 12 do nodes = nodes + Tree.new(9):size() end
print("trees", nodes)

local total = 0
for square in coroutine.wrap(function() for i = 1, 3000 do coroutine.yield(i * i) end end) do
  local ok, value = pcall(function() return square % 7 == 0 and error({ square }) or square end)
  total = total + (ok and value or -value[1])
end
for i = 1, 200 do total = total + load(("local a = ... return a * %d + #'%s'"):format(i, words[i]))(i) end
print("control", total)

local file = io.tmpfile()
file:write(string.pack("<i4d", -7, 2.5), text):seek("set")
print("files", #file:read("a"), os.date("!%Y-%m-%d", 86400 * 365), utf8.char(955))
