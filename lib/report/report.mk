# The assembler reads these, so the compiler does not list them.
$(OUT)/lib/report/page.o: lib/report/page.css $(wildcard lib/report/script/*.js)
