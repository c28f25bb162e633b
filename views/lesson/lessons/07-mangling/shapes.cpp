// C++ lets two functions share a name.
int area(int side)              { return side * side; }
int area(int width, int height) { return width * height; }

extern "C" int square_area(int side) { return area(side); }
