# want error input/empty
