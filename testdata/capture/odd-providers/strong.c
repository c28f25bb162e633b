__thread int level = 2;
