int greet(void);

int main(void) { return greet() + greet() != 14; }
