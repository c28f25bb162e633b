inline int shared;

extern "C" int NAME() { return ++shared; }
