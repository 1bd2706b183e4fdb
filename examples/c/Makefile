CFLAGS ?= -O2 -Wall -Wextra
FERRULE ?= ferrule

my_source.sparkpkg: libmy_source.so
	$(FERRULE) pack --output $@ $<

libmy_source.so: source.c spark_datasource.h
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden -o $@ $< $(LDFLAGS) $(LDLIBS)

clean:
	$(RM) libmy_source.so my_source.sparkpkg

.PHONY: clean
