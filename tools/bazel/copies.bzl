"""Files of another package again in a folder of this one, under the paths that they have in theirs."""

def _copies(context):
    copies = []
    for file in context.files.srcs:
        path = file.short_path.rpartition(file.owner.package + "/")[2]
        copies.append(context.actions.declare_file(context.attr.folder + "/" + path))
        context.actions.expand_template(template = file, output = copies[-1], substitutions = {})
    return [DefaultInfo(files = depset(copies), runfiles = context.runfiles(copies))]

copies = rule(_copies, attrs = {"srcs": attr.label_list(allow_files = True), "folder": attr.string()})
