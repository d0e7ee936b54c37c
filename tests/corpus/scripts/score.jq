# Reads, for each service, its answer and the reports of its early run and of its run to the limit.
# Prints what is wrong and the score, and fails if the score is too low.

def sound: IN("none", "limit-too-low");

# A service that leaks nothing is fine with room to spare, and needs more room at a limit.
def expected($run):
    if .cause | sound then {early: "none", limit: "limit-too-low"}[$run] else .cause end;

def faults($answer; $run):
    ($answer | expected($run)) as $cause
    | .verdict
    | ([.headline, .findings[].text] | join(" ") | gsub("\\s+"; " ")) as $text
    | (.culprit // "nothing") as $culprit
    | (select(($run == "limit") != (.limit == "rlimit-nproc")) | "the limit is \(.limit)"),
      if $cause != "any" and .cause != $cause then
          "the cause is \(.cause)\(if .rule then " by the rule \(.rule)" else "" end), not \($cause)"
      else
          (select($answer.says | any(test("class loader")) | not)
           | select($text | test("redeploy|deployment|class loader"; "i")) | "it speaks of redeploys"),
          (select($cause == $answer.cause) | $answer
           | (select(.culprits != [] and all(.culprits[]; . as $line | $culprit | contains("(\($line))") | not))
              | "the culprit is \($culprit), not \(.culprits | join(" or "))"),
             (.named[] | select(. as $line | $text | test("\\b\($line)\\b") | not) | "it does not name \(.)"),
             (.says[] | select(. as $words | $text | test($words; "i") | not) | "it does not say /\(.)/"))
      end;

def judge($answer; $run):
    {
        $run,
        faults: (if . then [faults($answer; $run)] else ["there is no report"] end),
        false_leak: (($answer.cause | sound) and .verdict.cause == "leak"),
        missed_leak: (($answer.cause | IN("leak", "pool-growth")) and (.verdict.cause | sound)),
    };

def tally($name): "\($name): \(map(select(.right)) | length) of \(length)";

[inputs] as $all
| [range(0; $all | length; 3) as $at | $all[$at] as $answer
   | $answer + {runs: [($all[$at + 1] | judge($answer; "early")), ($all[$at + 2] | judge($answer; "limit"))]}
   | .right = all(.runs[]; .faults == [])]
| (map(select(.right)) | length) as $right
| (map(select(any(.runs[]; .false_leak))) | length) as $false_leaks
| (map(select(any(.runs[]; .missed_leak))) | length) as $missed_leaks
| (.[] | .service as $service | .runs[] | "\($service), \(.run): \(.faults[])"),
  "",
  (group_by(.cause)[] | tally("Cause \(.[0].cause)")),
  (map(select(.uses != "")) | tally("With real software")),
  (map(.runs[] | {right: (.faults == [])}) | tally("Runs")),
  "\(tally("Services right in both runs")) (\($right * 1000 / length | floor / 10)%)",
  "Healthy services called a leak: \($false_leaks)",
  "Leaks and growing pools called healthy: \($missed_leaks)",
  (select($right * 100 < length * 95 or $false_leaks + $missed_leaks > 0)
   | "The corpus fails: it needs 95% right, and both of the last counts at 0.\n" | halt_error(1))
