# The assembler reads these, so the compiler does not list them.
$(OUT)/lib/report/page.o: lib/report/page.css lib/report/page.js
