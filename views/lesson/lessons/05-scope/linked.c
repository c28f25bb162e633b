void draw(void);

int main(void) { draw(); }
