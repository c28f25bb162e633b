int read_header(void), read_body(void);
extern int frame_limit;

int entry(void)
{
    return read_header() + read_body() > frame_limit;
}
