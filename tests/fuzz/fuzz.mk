# Builds the fuzzer; see run.sh. Run it from the top of the tree, with OUT set to a folder.
flags := -std=c11 -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Isrc \
	-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(shell sh data/libraries.sh cflags)
sources = $(wildcard src/base/*.c src/base/*/*.c src/model/*.c src/formats/*.c src/formats/*/*.c) \
	$(wildcard src/symbols/*.c src/symbols/*/*.c) \
	$(wildcard src/load/*.c src/query/*.c src/query/*/*.c src/layout/*.c src/render/*.c) \
	src/output/folded.c src/output/sink.c src/record/stream_editor.c
objects = $(patsubst %.c,$(OUT)/%.o,$(filter-out src/load/perf_script.c,$(sources)))
targets = $(patsubst %.c,$(OUT)/%.o,$(wildcard tests/fuzz/*.c))
# See files.c.
confine := -Wl,--wrap=file_open_regular,--wrap=file_read

$(OUT)/fuzz: $(targets) $(OUT)/library.a
	clang $(flags) $(confine) -fsanitize=fuzzer -o $@ $^ $(shell sh data/libraries.sh libs) -lm

$(OUT)/library.a: $(objects)
	rm -f $@
	ar cr $@ $^

$(OUT)/%.o: %.c
	mkdir -p $(@D)
	clang $(flags) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(objects:.o=.d) $(targets:.o=.d)
