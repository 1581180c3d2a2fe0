<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="EN_01.0001.sgm" SOURCE="newswire" TYPE="text" ENCODING="UTF-8">
<document DOCID="EN_01.0001">
  <event ID="EN_01.0001-EV1" TYPE="Business" SUBTYPE="End-Org" MODALITY="Asserted" POLARITY="Positive" GENERICITY="Specific" TENSE="Past">
    <event_mention ID="EN_01.0001-EV1-1">
      <extent><charseq START="57" END="62">failed</charseq></extent>
      <anchor>
        <charseq START="57" END="62">failed</charseq>
      </anchor>
    </event_mention>
  </event>
</document>
</source_file>
