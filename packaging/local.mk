cmakedir = $(libdir)/cmake/tallymark
cmake_DATA = packaging/tallymarkConfig.cmake packaging/tallymarkConfigVersion.cmake
modulefiledir = $(datadir)/modulefiles/tallymark
modulefile_DATA = packaging/$(VERSION)
completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/tallymark
dist_doc_DATA = README.md CHANGELOG.md LICENSE
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*.md)
manual_imagesdir = $(manualdir)/images
manual_images_DATA = $(wildcard $(srcdir)/docs/images/*)

CLEANFILES += $(cmake_DATA) $(modulefile_DATA) $(completion_DATA)
EXTRA_DIST += packaging/completion.bash packaging/modulefile.in packaging/package.py \
	packaging/tallymarkConfig.cmake.in packaging/tallymarkConfigVersion.cmake.in

$(cmake_DATA): %: $(srcdir)/%.in libtallymark.la Makefile
	$(AM_V_GEN)$(substitute_with_libraries) $< >$@
$(modulefile_DATA): $(srcdir)/packaging/modulefile.in Makefile
	$(AM_V_GEN)$(substitute) $< >$@
$(completion_DATA): $(srcdir)/packaging/completion.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@

dist_man3_MANS = packaging/tallymark.3
if HAVE_MANUAL
command_pages = $(patsubst %,packaging/tallymark-%.1,$(commands))
dist_man1_MANS = packaging/tallymark.1 $(command_pages)
dist_man8_MANS = packaging/tallymarkd.8
MAINTAINERCLEANFILES = $(dist_man1_MANS) $(dist_man8_MANS)

# $(1) holds help2man's arguments, and $(2) the pages to see also, such as tallymark.3.
# They depend on the sources, not the programs, so that a tarball's copies stay up to date.
make_page = $(MKDIR_P) $(@D) && $(HELP2MAN) --no-info --source='$(PACKAGE_STRING)' \
	--version-string=$(VERSION) --output=$@.new $(1) && \
	sed -e 's/^\.TH [^ ]*/.TH $(basename $(@F))/' -e '/^\.SH NAME/{n;s/^[^ ]*/$(basename $(@F))/}' \
	  -e '/^\.SH \(EXAMPLES\|COMMANDS\)/a .nf' $@.new >$@ && rm $@.new && \
	{ echo '.SH "SEE ALSO"' && printf '%s\n' $(notdir $(2)) | \
	  sed -e 's/-/\\-/g' -e 's/\(.*\)\.\(.\)$$/.BR \1 (\2),/' -e '$$s/,$$//'; } >>$@
$(command_pages): packaging/tallymark-%.1: $(tools_tallymark_SOURCES) | tools/tallymark
	$(AM_V_GEN)$(call make_page,--name="$$(tools/tallymark --help | sed -n 's/^  $*  *//p')" \
	  --help-option='$* --help' tools/tallymark,tallymark.1)
packaging/tallymark.1: $(tools_tallymark_SOURCES) | tools/tallymark
	$(AM_V_GEN)$(call make_page,--name='measure the regions of a parallel program' tools/tallymark, \
	  $(sort $(command_pages)) $(dist_man3_MANS) $(dist_man8_MANS))
packaging/tallymarkd.8: $(tools_tallymarkd_SOURCES) | tools/tallymarkd
	$(AM_V_GEN)$(call make_page,--section=8 --name='memory-controller counters for users without root' \
	  tools/tallymarkd,tallymark.1)
endif

slow_tests += tests/install/from_git.sh
EXTRA_DIST += tests/install/use.sh
installcheck-local:
	$(test_environment) bash $(srcdir)/tests/install/use.sh '$(prefix)'
