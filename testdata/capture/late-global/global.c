__thread int count;
