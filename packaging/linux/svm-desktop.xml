<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-svm-desktop-project">
    <comment>SVM Desktop project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="svm-desktop"/>
    <glob pattern="*.svmproj"/>
  </mime-type>
</mime-info>
